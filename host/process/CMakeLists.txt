if(WIN32)
  set(system_sources
    blocking_io.cpp browser.cpp child.cpp children.cpp command_line.cpp confined_folder.cpp descriptor.cpp
    environment.cpp exit_codes.cpp file_start.cpp folder_entries.cpp glob.cpp guardian.cpp launcher.cpp named_pipe.cpp
    paths.cpp private_rights.cpp process_table.cpp program_search.cpp read_end.cpp relatives.cpp scripts.cpp self.cpp
    shell.cpp signals.cpp sockets.cpp standard_streams.cpp temporary_file.cpp tuning.cpp watch.cpp win32.cpp
    write_end.cpp)
  list(TRANSFORM system_sources PREPEND windows/)
  set(system_libraries ntdll ws2_32 mswsock bcrypt)
else()
  set(system_sources
    blocking_stdio.cpp browser.cpp burst_tuner.cpp child.cpp coarse_clock.cpp confined_folder.cpp descriptor.cpp
    descriptor_gap.cpp environment.cpp exec_faults.cpp exit_notice.cpp exit_status.cpp file_start.cpp glob.cpp
    guardian.cpp guardian_keeper.cpp launcher.cpp name_lookup.cpp other_descriptors.cpp paths.cpp pipe_ends.cpp
    process_table.cpp program_search.cpp relatives.cpp scripts.cpp self.cpp shell.cpp signals.cpp sockets.cpp
    temporary_file.cpp time_slice.cpp watch.cpp)
  list(TRANSFORM system_sources PREPEND posix/)
  set(system_libraries Boost::filesystem $<TARGET_NAME_IF_EXISTS:Boost::process>)
endif()

plugboard_library(process
  SOURCES background_log.cpp blocking_stdio.cpp capture.cpp confined_folder.cpp diagnosis.cpp environment.cpp
          event_loop.cpp log_ring.cpp memory_budget.cpp output.cpp pipes.cpp random_id.cpp secrets.cpp side_thread.cpp
          subprocess.cpp worker.cpp secrets/fingerprints.cpp secrets/names.cpp secrets/pieces.cpp secrets/readings.cpp
          ${system_sources}
  PUBLIC Boost::headers Threads::Threads
  PRIVATE ${system_libraries})
plugboard_export(process process)
plugboard_inline_freely(process)

if(WIN32)
  # Alone, so that only the mock does what this file does before main.
  set_source_files_properties(windows/relatives.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # Every program links these.
  enable_language(RC)
  add_library(plugboard_program_start OBJECT windows/program_start.cpp windows/program.rc)
  target_link_options(plugboard_program_start INTERFACE -Wl,--wrap=mbrtowc)
  set_source_files_properties(windows/program.rc PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/windows/program.manifest)
endif()
