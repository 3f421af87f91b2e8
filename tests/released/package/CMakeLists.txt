# A project that was written for release 70f2ad3. It is only configured.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)
find_package(Plugboard 0.1 REQUIRED)
include(targets.cmake)

enable_testing()
plugboard_add_check(of-folder FOLDER . OPTIONS --exercise)
plugboard_add_check(of-command DIALECT executa COMMAND plugboard-mock executa)
