// Sorts a target's registers into files, such as the VGPRs or the GPRs, by the
// register classes, units and lane masks of LLVM's tables.
#ifndef PROBE_REGISTERFILES_H
#define PROBE_REGISTERFILES_H

#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"

namespace probe {

struct RegisterFile {
  llvm::StringRef Name;
  const llvm::TargetRegisterClass *Class; // has each of its registers once
  bool IsWellKnown;
  unsigned WidestBits = 0; // once asked for
};

/// One register of a file, and those of its units that are meant.
struct RegisterPart {
  unsigned File;
  llvm::MCPhysReg Register;
  uint64_t Units;
  llvm::LaneBitmask Lanes; // of the register that it is a part of
};

class RegisterFiles {
public:
  /// The tables of a target are worked out once.
  static RegisterFiles &of(const llvm::TargetRegisterInfo &Info);

  std::vector<RegisterFile> Files;

  /// The registers of files that a physical register is made of.
  llvm::ArrayRef<RegisterPart> partsOf(llvm::MCRegister Register);
  /// The same for any one register of a class.
  llvm::ArrayRef<RegisterPart> partsOf(const llvm::TargetRegisterClass &Class);

  /// The size of a file's registers, of which its class may name only a part.
  unsigned widestBits(unsigned File);

  /// How many registers of a file the allocator may use, or 0 if not known.
  unsigned limit(const RegisterFile &File, const llvm::MachineFunction &MF);

private:
  explicit RegisterFiles(const llvm::TargetRegisterInfo &Info);
  void addIfApart(llvm::StringRef Name, const llvm::TargetRegisterClass &Class,
                  bool IsWellKnown);

  const llvm::TargetRegisterInfo &Info;
  std::vector<RegisterPart> PartOfUnit; // with no Units if it is in no file
  std::vector<std::vector<RegisterPart>> Parts; // by register, once asked for
};

} // namespace probe

#endif
