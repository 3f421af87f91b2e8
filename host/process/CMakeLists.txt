plugboard_library(process
  SOURCES child.cpp descriptor.cpp environment.cpp event_loop.cpp guardian.cpp launcher.cpp log_ring.cpp pipes.cpp
          self.cpp
  PUBLIC Boost::headers Threads::Threads
  PRIVATE Boost::filesystem)
