foreach(folder wire schema process rpc dialects runtime http gateway pages inspector cli sdk/cpp sdk/examples plugins)
  add_subdirectory(${folder})
endforeach()
