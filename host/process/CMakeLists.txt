plugboard_library(process
  SOURCES background_log.cpp capture.cpp diagnosis.cpp environment.cpp event_loop.cpp exit_status.cpp log_ring.cpp
          memory_budget.cpp output.cpp pipes.cpp random_id.cpp secrets.cpp side_thread.cpp subprocess.cpp worker.cpp
          posix/blocking_stdio.cpp posix/browser.cpp posix/burst_tuner.cpp posix/child.cpp posix/coarse_clock.cpp
          posix/confined_folder.cpp posix/descriptor.cpp posix/descriptor_gap.cpp posix/exit_notice.cpp
          posix/file_start.cpp posix/glob.cpp posix/guardian.cpp posix/guardian_keeper.cpp posix/launcher.cpp
          posix/name_lookup.cpp posix/other_descriptors.cpp posix/pipe_ends.cpp posix/process_table.cpp
          posix/relatives.cpp posix/self.cpp posix/shell.cpp posix/signals.cpp posix/temporary_file.cpp
          posix/time_slice.cpp posix/watch.cpp
          secrets/fingerprints.cpp secrets/names.cpp secrets/pieces.cpp secrets/readings.cpp
  PUBLIC Boost::headers Threads::Threads
  PRIVATE Boost::filesystem $<TARGET_NAME_IF_EXISTS:Boost::process>)
plugboard_export(process process)
plugboard_inline_freely(process)
