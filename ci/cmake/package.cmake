# `cpack` in the build folder makes one Debian package of all that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Plugboard developers")
set(CPACK_PACKAGE_DESCRIPTION "Runs plugins and ACP agents behind a REST API, tells their authors what is wrong with
them, and stands in for them in tests. It comes with SDKs for C++ and TypeScript.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# Only find_package(Plugboard) needs these.
set(boost ${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev)
set(development cmake g++ make libcli11-dev libfmt-dev libsimdjson-dev libssl-dev libtomlplusplus-dev nlohmann-json3-dev
                libboost${boost})
foreach(component IN LISTS boost_components)
  list(APPEND development libboost-${component}${boost})
endforeach()
list(JOIN development ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
include(CPack)
