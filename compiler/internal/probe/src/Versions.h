// Helps with calls whose form changes after LLVM 22. A tree of LLVM's main
// branch has some of a release's changes and not others, so the probe goes by
// what compiles, and not by the version.
#ifndef PROBE_VERSIONS_H
#define PROBE_VERSIONS_H

#include <type_traits>

namespace probe {

/// Returns the result of the first choice that compiles for the subject.
template <class Subject, class Choice, class... Others>
decltype(auto) firstThatCompiles(Subject &&S, Choice First, Others... Rest) {
  if constexpr (std::is_invocable_v<Choice, Subject &>)
    return First(S);
  else
    return firstThatCompiles(S, Rest...);
}

/// One choice: an expression in which It is the subject.
#define PROBE_CHOICE(...)                                                      \
  [&](auto &It) -> decltype(__VA_ARGS__) { return __VA_ARGS__; }

/// Is T, but keeps the compiler from looking into it until a choice is tried.
template <class T, class Subject>
using Deferred = typename std::conditional<true, T, Subject>::type;

/// For accessors that return a pointer in one LLVM, and a reference in another.
template <class T> T &referent(T &Object) { return Object; }
template <class T> T &referent(T *Object) { return *Object; }

} // namespace probe

#endif
