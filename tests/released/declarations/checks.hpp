#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <exception>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Each header of release 70f2ad3 has a function that names all its public declarations. None is ever called: they only
// have to compile and link. Each comes right after its header, so that moving a declaration to a later one fails too.
//
// For a class X that is meant to be derived from, LeastX overrides only what it must, and OverridingX all the rest.

namespace plugboard {}
using namespace plugboard;
namespace fs = std::filesystem;
using std::optional, std::same_as, std::shared_ptr, std::size_t, std::string, std::string_view, std::vector;

// A free or a static function.
template <typename Signature>
void function(Signature* /*address*/) {}

template <typename Signature, typename Class>
using MethodPointer = Signature Class::*;

// The class is deduced, so a method may move to a base class.
template <typename Signature, typename... Class>
void method(MethodPointer<Signature, Class>... /*addresses*/) {}

template <typename Class, typename... Parameters>
void constructor() {
  function<void(Parameters...)>(
      [](Parameters... given) { [[maybe_unused]] const auto made = Class(std::forward<Parameters>(given)...); });
}

template <typename... Enum>
void enumerators(Enum... /*values*/) {}

// A constant's type and value.
template <typename Type, typename Actual>
constexpr bool is(const Actual& constant, Type value) {
  return same_as<Actual, Type> && constant == value;
}

template <typename... Types>
constexpr bool copyable = (std::copyable<Types> && ...);

// A member of an aggregate: the type that it had, and where it is now.
template <typename Had, typename Has>
struct Field {
  static_assert(same_as<Had, Has>);
  using Type = Had;
  using Stored = std::conditional_t<std::is_reference_v<Had>, void*, Had>;
  optional<size_t> offset;  // The language gives none for a reference.
};

#define FIELD(name, ...)                                                                             \
  []<typename Class>(Class*) {                                                                       \
    Field<__VA_ARGS__, decltype(Class::name)> field;                                                 \
    if constexpr (!std::is_reference_v<decltype(Class::name)>) field.offset = offsetof(Class, name); \
    return field;                                                                                    \
  }

// These are its first members, in this order. Types alone would not show that two strings have changed places, or that
// a third has come between them, so each must also start where the one before it ends.
template <typename Class, typename... Fields>
constexpr bool aggregate(Fields... fields) {
  static_assert(std::is_aggregate_v<Class>);
  [[maybe_unused]] constexpr Class* kClass = nullptr;
  static_assert(requires { Class{std::declval<typename std::invoke_result_t<Fields, Class*>::Type>()...}; });
  size_t end = 0;
  [[maybe_unused]] const auto comes_next = [&end](auto field) {
    using Stored = typename decltype(field)::Stored;
    const size_t start = (end + alignof(Stored) - 1) / alignof(Stored) * alignof(Stored);
    end = start + sizeof(Stored);
    return field.offset.value_or(start) == start;
  };
  return (comes_next(fields(kClass)) && ...);
}
