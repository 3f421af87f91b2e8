foreach(folder wire process rpc dialects runtime http cli sdk/cpp plugins)
  add_subdirectory(${folder})
endforeach()
