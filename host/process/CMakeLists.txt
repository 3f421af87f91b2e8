plugboard_library(process
  SOURCES child.cpp confined_folder.cpp descriptor.cpp diagnosis.cpp environment.cpp event_loop.cpp guardian.cpp
          interrupt.cpp launcher.cpp log_ring.cpp pipes.cpp secrets.cpp self.cpp strangers.cpp temporary_file.cpp
          worker.cpp
  PUBLIC Boost::headers Threads::Threads
  PRIVATE Boost::filesystem $<TARGET_NAME_IF_EXISTS:Boost::process>)
plugboard_export(process process)
