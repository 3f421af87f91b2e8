// Google Benchmark's usual program, which also has `--print NAME` to give the peers the same samples.
#include <iostream>
#include <map>

#include <benchmark/benchmark.h>

#include "samples.hpp"

int main(int argc, char** argv) {
  using namespace plugboard::bench;
  if (argc == 3 && std::string_view(argv[1]) == "--print") {
    const std::map<std::string, std::string> samples{{"small", small_params()},
                                                     {"1MB", text_params(1'000'000)},
                                                     {"1MB_records", record_params(1'000'000)},
                                                     {"8MB", text_params(8'000'000)},
                                                     {"8MB_records", record_params(8'000'000)},
                                                     {"script", streaming_script()}};
    std::cout << samples.at(argv[2]);
    return 0;
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 2;
}
