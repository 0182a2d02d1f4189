#include "RegisterFiles.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace probe {

/// LLVM has many classes for one file, and does not say in which of them people
/// count. These come first, under the names that people use.
static constexpr const char *WellKnownFiles[][2] = {
    {"VGPR_32", "VGPR"}, {"AGPR_32", "AGPR"}, {"SReg_32", "SGPR"},
    {"GR64", "GPR"},     {"VR512", "XMM"},    {"VK64", "K"},
    {"GPR64", "GPR"},    {"GPR", "GPR"},      {"FPR64", "FPR"},
    {"DPR", "DPR"},      {"PPR", "PPR"},      {"VR", "VR"},
};

RegisterFiles &RegisterFiles::of(const TargetRegisterInfo &Info) {
  static DenseMap<const void *, std::unique_ptr<RegisterFiles>> Known;
  std::unique_ptr<RegisterFiles> &Files = Known[&Info];
  if (!Files)
    Files.reset(new RegisterFiles(Info));
  return *Files;
}

RegisterFiles::RegisterFiles(const TargetRegisterInfo &Info)
    : Info(Info), PartOfUnit(Info.getNumRegUnits()), Parts(Info.getNumRegs()) {
  std::vector<const TargetRegisterClass *> Classes;
  for (unsigned ID = 0; ID < Info.getNumRegClasses(); ++ID)
    if (const TargetRegisterClass *C = Info.getRegClass(ID); C->isAllocatable())
      Classes.push_back(C);
  for (auto [ClassName, Name] : WellKnownFiles)
    for (const TargetRegisterClass *C : Classes)
      if (StringRef(Info.getRegClassName(C)) == ClassName)
        addIfApart(Name, *C, /*IsWellKnown=*/true);
  stable_sort(Classes, [](auto *A, auto *B) {
    return A->getNumRegs() > B->getNumRegs();
  });
  for (const TargetRegisterClass *C : Classes)
    addIfApart(Info.getRegClassName(C), *C, /*IsWellKnown=*/false);
}

/// A class is a file if its registers overlap neither each other nor a file's.
void RegisterFiles::addIfApart(StringRef Name, const TargetRegisterClass &Class,
                               bool IsWellKnown) {
  SmallVector<unsigned> Taken;
  for (MCPhysReg Register : Class) {
    unsigned Bit = 0;
    for (auto Unit : Info.regunits(Register)) {
      RegisterPart &Part = PartOfUnit[static_cast<unsigned>(Unit)];
      if (Part.Units) {
        for (unsigned Undone : Taken)
          PartOfUnit[Undone] = {};
        return;
      }
      Part = {unsigned(Files.size()), Register, uint64_t(1) << Bit++ % 64, {}};
      Taken.push_back(static_cast<unsigned>(Unit));
    }
  }
  if (!Taken.empty())
    Files.push_back({Name, &Class, IsWellKnown});
}

ArrayRef<RegisterPart> RegisterFiles::partsOf(MCRegister Register) {
  std::vector<RegisterPart> &Found = Parts[Register.id()];
  if (!Found.empty())
    return Found;
  for (MCRegUnitMaskIterator Units(Register, &Info); Units.isValid(); ++Units) {
    auto [Unit, Lanes] = *Units;
    RegisterPart Part = PartOfUnit[static_cast<unsigned>(Unit)];
    Part.Lanes = Lanes.any() ? Lanes : LaneBitmask::getAll();
    if (!Part.Units)
      continue;
    if (Found.empty() || Found.back().Register != Part.Register) {
      Found.push_back(Part);
    } else {
      Found.back().Units |= Part.Units;
      Found.back().Lanes |= Part.Lanes;
    }
  }
  return Found;
}

ArrayRef<RegisterPart>
RegisterFiles::partsOf(const TargetRegisterClass &Class) {
  for (MCPhysReg Register : Class)
    if (ArrayRef<RegisterPart> Found = partsOf(Register); !Found.empty())
      return Found;
  return {};
}

unsigned RegisterFiles::widestBits(unsigned File) {
  unsigned &Widest = Files[File].WidestBits;
  if (Widest)
    return Widest;
  Widest = 1;
  for (unsigned ID = 0; ID < Info.getNumRegClasses(); ++ID) {
    const TargetRegisterClass &C = *Info.getRegClass(ID);
    if (C.getNumRegs() < Files[File].Class->getNumRegs())
      continue;
    if (ArrayRef<RegisterPart> Found = partsOf(C);
        Found.size() == 1 && Found.front().File == File)
      Widest = std::max<unsigned>(Widest,
                                  Info.getRegSizeInBits(C).getKnownMinValue());
  }
  return Widest;
}

unsigned RegisterFiles::limit(const RegisterFile &File,
                              const MachineFunction &MF) {
  const MachineRegisterInfo &Registers = MF.getRegInfo();
  const Triple &Target = MF.getTarget().getTargetTriple();
  bool Allocates = !Target.isNVPTX() && !Target.isWasm() && !Target.isSPIRV();
  if (!Allocates || !Registers.reservedRegsFrozen())
    return 0;
  return count_if(*File.Class, [&](MCPhysReg Register) {
    return !Registers.isReserved(Register);
  });
}

} // namespace probe
