plugboard_library(mock_orca
  SOURCES commands.cpp concise_view.cpp controls.cpp exchange.cpp faults.cpp generation.cpp launch.cpp mail.cpp
          runs.cpp workers.cpp world.cpp
  PUBLIC nlohmann_json::nlohmann_json plugboard_process plugboard_wire)
plugboard_program(plugboard-mock-orca SOURCES main.cpp LINK plugboard_mock_orca)
