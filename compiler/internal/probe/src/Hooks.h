// The two ways in which the probe gets between LLVM's parts.
#ifndef PROBE_HOOKS_H
#define PROBE_HOOKS_H

#include "Features.h"
#include "llvm/ADT/DenseMap.h"
#include <cstdint>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

/// Starts the definition of wrapName, which the linker calls in place of the
/// mangled Symbol, and declares the original as realName, for wrapName alone to
/// call. This catches only calls from one object file to another.
#define PROBE_WRAP(Feature, Symbol, Result, Name, ...)                         \
  PROBE_DECLARE_HOOK(Feature, Name, 'w', Symbol);                              \
  Result real##Name(__VA_ARGS__) __asm__("__real_" Symbol);                    \
  Result wrap##Name(__VA_ARGS__) __asm__("__wrap_" Symbol);                    \
  Result wrap##Name(__VA_ARGS__)

/// Starts the definition of onName, which stands in for a virtual method once
/// Name::hook has been given an object. Its first parameter is that object.
/// This compiles even if the method is gone, or has another signature.
#define PROBE_VIRTUAL(Feature, Class, Method, Result, Name, ...)               \
  Result on##Name(__VA_ARGS__);                                                \
  template <class C>                                                           \
  std::integral_constant<decltype(&C::Method), &C::Method> methodOf##Name(     \
      int);                                                                    \
  template <class C> std::false_type methodOf##Name(...);                      \
  using Name =                                                                 \
      Virtual<decltype(methodOf##Name<Class>(0)), on##Name, has::Feature>;     \
  PROBE_DECLARE_HOOK(Feature, Name, Name::Matches ? 'v' : '!',                 \
                     #Class "::" #Method);                                     \
  Result on##Name(__VA_ARGS__)

/// Leaves a record in the object file, which build/hooks.go reads.
#define PROBE_DECLARE_HOOK(Feature, Name, Mark, Hook)                          \
  static_assert(sizeof has::Feature);                                          \
  [[gnu::used, gnu::section("probe_hooks")]] static const HookRecord<sizeof(   \
      #Feature " " Hook)> RecordOf##Name = {Mark, #Feature " " Hook}

namespace probe {

template <size_t Size> struct HookRecord {
  char Mark, Text[Size];
};

/// Whether Function, given an object first, takes and returns what Method does.
template <class Method, class Function> constexpr bool HasSignatureOf = false;
template <class Result, class Class, class Object, class... Parameters>
constexpr bool HasSignatureOf<Result (Class::*)(Parameters...),
                              Result (*)(Object *, Parameters...)> = true;
template <class Result, class Class, class Object, class... Parameters>
constexpr bool HasSignatureOf<Result (Class::*)(Parameters...) const,
                              Result (*)(Object *, Parameters...)> = true;

/// Replaces a virtual method in the vtables of chosen classes (Itanium ABI).
template <class Method, auto Replacement, const bool &HasFeature>
class Virtual {
  using Function = decltype(Replacement);

  static inline llvm::DenseMap<Function *, Function> Originals;

  static Function *slot(const void *Instance) {
    // The first word of a pointer to a virtual method is its offset in the
    // vtable. Some processors add one, to tell it from an address.
    uintptr_t Offset = 0;
    if constexpr (Matches) {
      auto Pointer = Method::value;
      memcpy(&Offset, &Pointer, sizeof Offset);
    }
    return *static_cast<Function *const *>(Instance) +
           Offset / sizeof(Function);
  }

  template <class Result, class Object, class... Parameters>
  static Object *objectOf(Result (*)(Object *, Parameters...));
  using Object = std::remove_pointer_t<decltype(objectOf(Replacement))>;

public:
  static constexpr bool Matches =
      HasSignatureOf<typename Method::value_type, Function>;

  /// Sends the calls on every object of Instance's class to the replacement.
  static void hook(const Object *Instance) {
    if (!HasFeature)
      return;
    Function *Slot = slot(Instance);
    if (!Originals.try_emplace(Slot, *Slot).second)
      return;
    static const uintptr_t PageSize = sysconf(_SC_PAGESIZE);
    uintptr_t Page = reinterpret_cast<uintptr_t>(Slot) & -PageSize;
    // Without position-independent code, a vtable can share a page with code.
    if (mprotect(reinterpret_cast<void *>(Page), PageSize,
                 PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
      mprotect(reinterpret_cast<void *>(Page), PageSize,
               PROT_READ | PROT_WRITE);
    *Slot = Replacement;
  }

  static const void *original(const Object *Instance) {
    return reinterpret_cast<const void *>(Originals.lookup(slot(Instance)));
  }

  template <class... Arguments>
  static auto callOriginal(Object *Instance, Arguments &&...Values) {
    return Originals.lookup(slot(Instance))(Instance,
                                            std::forward<Arguments>(Values)...);
  }
};

} // namespace probe

#endif
