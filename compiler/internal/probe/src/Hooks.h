// The two ways in which the probe gets between LLVM's parts.
#ifndef PROBE_HOOKS_H
#define PROBE_HOOKS_H

#include "llvm/ADT/DenseMap.h"
#include <cstdint>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

/// Starts the definition of wrapName, which the linker calls in place of the
/// mangled Symbol, and declares the original as realName. This catches only
/// calls from one object file to another.
#define PROBE_WRAP(Symbol, Result, Name, ...)                                  \
  Result real##Name(__VA_ARGS__) __asm__("__real_" Symbol);                    \
  Result wrap##Name(__VA_ARGS__) __asm__("__wrap_" Symbol);                    \
  Result wrap##Name(__VA_ARGS__)

namespace probe {

template <class Method> struct AsFunction;
template <class Result, class Class, class... Parameters>
struct AsFunction<Result (Class::*)(Parameters...)> {
  using Object = Class;
  using Type = Result (*)(Class *, Parameters...);
};
template <class Result, class Class, class... Parameters>
struct AsFunction<Result (Class::*)(Parameters...) const>
    : AsFunction<Result (Class::*)(Parameters...)> {};

/// Replaces a virtual method in the vtables of chosen classes (Itanium ABI).
template <auto Method> class Virtual {
  using Object = typename AsFunction<decltype(Method)>::Object;
  using Function = typename AsFunction<decltype(Method)>::Type;

  static inline llvm::DenseMap<Function *, Function> Originals;

  static Function *slot(Object *Instance) {
    // The first word of a pointer to a virtual method is its offset in the
    // vtable. Some processors add one, to tell it from an address.
    auto Pointer = Method;
    uintptr_t Offset;
    memcpy(&Offset, &Pointer, sizeof Offset);
    return *reinterpret_cast<Function **>(Instance) + Offset / sizeof(Function);
  }

public:
  /// Sends the calls on every object of Instance's class to Replacement.
  static void hook(Object *Instance, Function Replacement) {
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

  template <class... Arguments>
  static auto callOriginal(Object *Instance, Arguments &&...Values) {
    return Originals.lookup(slot(Instance))(Instance,
                                            std::forward<Arguments>(Values)...);
  }
};

} // namespace probe

#endif
