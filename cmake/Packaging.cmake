# What `cmake --install` lays out, and the packages that `make package` makes of it.

install(TARGETS keelson DESTINATION bin)

# On no PATH, so that they shadow Kafka's own scripts only for those who ask.
set(scripts acls cluster configs dump-log features leader-election metadata-quorum metadata-shell
            reassign-partitions server-start storage topics)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/script-names)
foreach(script IN LISTS scripts)
  set(link ${PROJECT_BINARY_DIR}/script-names/kafka-${script}.sh)
  file(CREATE_LINK ../../bin/keelson ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION libexec/keelson)
endforeach()

install(FILES ${PROJECT_BINARY_DIR}/completion.bash DESTINATION share/bash-completion/completions
        RENAME keelson)

install(FILES packaging/keelson.service DESTINATION lib/systemd/system)
install(FILES packaging/grafana-dashboard.json packaging/prometheus-alerts.yml DESTINATION share/keelson)
install(PROGRAMS packaging/postinst DESTINATION share/keelson)
install(DIRECTORY packaging/config DESTINATION share/keelson)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/keelson)
install(DIRECTORY docs DESTINATION share/doc/keelson)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME keelson)
set(CPACK_PACKAGE_FILE_NAME keelson-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Keelson project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Apache Kafka's KRaft control plane as one native program")
set(CPACK_PACKAGE_DESCRIPTION "Controllers that can replace Kafka's, a small broker, and their tools.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_DEPENDS passwd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/postinst)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
