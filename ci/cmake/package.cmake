# `cpack` in the build folder makes one Debian package of all that is installed.
set(CPACK_GENERATOR DEB)
set(PLUGBOARD_MAINTAINER "The Plugboard developers <plugboard@example.org>" CACHE STRING "For the Debian package")
set(CPACK_PACKAGE_CONTACT ${PLUGBOARD_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION "Runs plugins and ACP agents behind a REST API, tells their authors what is
wrong with them, and stands in for them in tests. It comes with SDKs for C++
and TypeScript.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# Debian asks every package for a changelog, in its own format.
set(changelog ${PROJECT_BINARY_DIR}/changelog)
string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${changelog} "plugboard (${PROJECT_VERSION}) unstable; urgency=medium\n\n"
                        "  * Plugboard ${PROJECT_VERSION}.\n\n -- ${PLUGBOARD_MAINTAINER}  ${now}\n")
install(CODE "execute_process(COMMAND gzip -9nkf [[${changelog}]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${changelog}.gz DESTINATION share/doc/plugboard)

# Only find_package(Plugboard) needs these.
set(boost ${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev)
set(development cmake g++ make libcli11-dev libfmt-dev libre2-dev libsimdjson-dev libssl-dev libtomlplusplus-dev
                nlohmann-json3-dev libboost${boost})
foreach(component IN LISTS boost_components)
  list(APPEND development libboost-${component}${boost})
endforeach()
list(JOIN development ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
include(CPack)
