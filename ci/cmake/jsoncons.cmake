# Only headers, so any processor's build may use the system's. On Debian 12 they are where ci/jsoncons has put them.
find_path(jsoncons_INCLUDE_DIR jsoncons_ext/jsonschema/jsonschema.hpp
          PATHS $ENV{PLUGBOARD_CACHE} $ENV{XDG_CACHE_HOME}/plugboard $ENV{HOME}/.cache/plugboard /usr/include
          PATH_SUFFIXES jsoncons/usr/include)
if(NOT jsoncons_INCLUDE_DIR)
  message(FATAL_ERROR "Plugboard needs the headers of jsoncons 1.3. Install libjsoncons-dev, or on Debian 12 run "
                      "${PROJECT_SOURCE_DIR}/ci/jsoncons.")
endif()
