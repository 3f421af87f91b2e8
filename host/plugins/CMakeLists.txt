plugboard_program(plugboard-tunnel SOURCES tunnel/main.cpp LINK plugboard_process plugboard_sdk plugboard_wire)
add_subdirectory(orca)

# Ready-made folders, to be copied into a data folder's plugins/.
foreach(agent demo.agent ora.claude ora.opencode)
  configure_file(agents/${agent}/package.json ${PROJECT_BINARY_DIR}/share/plugboard/plugins/${agent}/package.json COPYONLY)
endforeach()
