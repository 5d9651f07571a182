# The documents that are installed, and the `package` target: a .deb and a tarball.
install(FILES packaging/tenure.1 DESTINATION share/man/man1)
install(FILES packaging/tenure.1 DESTINATION share/man/man1 RENAME tenure-report.1)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/tenure)
install(DIRECTORY docs DESTINATION share/doc/tenure)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME tenure)
set(CPACK_PACKAGE_FILE_NAME "tenure-${PROJECT_VERSION}-linux-x64")
set(CPACK_PACKAGE_CONTACT "The Tenure authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Java virtual machine for OpenJDK 17")
set(CPACK_PACKAGE_DESCRIPTION
    "Tenure takes HotSpot's place under the JDK's own launchers and class library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openjdk-17-jdk-headless, libc6 (>= 2.36), libffi8, zlib1g")
include(CPack)
