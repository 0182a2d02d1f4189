// Asks AMDGPU's own code how many waves fit. Its headers are not installed, so
// its functions are declared here, and are null in an LLVM that lacks them.
#include "Pressure.h"
#include "Report.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace probe {

#if LLVM_VERSION_MAJOR >= 20
using WaveRange = std::pair<unsigned, unsigned>;
static unsigned mostWaves(WaveRange Range) { return Range.second; }
#else
using WaveRange = unsigned;
static unsigned mostWaves(WaveRange Range) { return Range; }
#endif

[[gnu::weak]] WaveRange computeOccupancy(
    const TargetSubtargetInfo *, const Function &, unsigned LDS, unsigned SGPRs,
    unsigned VGPRs) __asm__("_ZNK4llvm12GCNSubtarget16computeOccupancyERKNS_"
                            "8FunctionEjjj");
[[gnu::weak]] unsigned maxWavesPerEU(const MCSubtargetInfo *) __asm__(
    "_ZN4llvm6AMDGPU7IsaInfo16getMaxWavesPerEUEPKNS_15MCSubtargetInfoE");

/// Returns the integers of an attribute, or nothing if one cannot be read.
static SmallVector<unsigned, 2> integersOf(const Function &F, StringRef Name) {
  SmallVector<StringRef, 2> Texts;
  F.getFnAttribute(Name).getValueAsString().split(Texts, ',');
  SmallVector<unsigned, 2> Integers;
  for (StringRef Text : Texts)
    if (Text.trim().getAsInteger(0, Integers.emplace_back()))
      return {};
  return Integers;
}

/// Reports the largest amount for each number of waves, most waves first.
static void reportWaveSteps(Event &E, unsigned Largest,
                            function_ref<unsigned(unsigned)> WavesWith) {
  SmallVector<std::pair<unsigned, unsigned>> Steps;
  for (unsigned Low = 1; Low <= Largest; ++Low) {
    const unsigned Waves = WavesWith(Low);
    for (unsigned High = Largest; Low < High;) {
      if (unsigned Middle = (Low + High + 1) / 2; WavesWith(Middle) >= Waves)
        Low = Middle;
      else
        High = Middle - 1;
    }
    Steps.push_back({Low, Waves});
  }
  E << Steps.size();
  for (auto [Amount, Waves] : Steps)
    E << Amount << Waves;
}

void reportOccupancySteps(unsigned Number, const MachineFunction &MF) {
  const Function &F = MF.getFunction();
  if (!MF.getTarget().getTargetTriple().isAMDGCN() || !computeOccupancy ||
      !maxWavesPerEU || F.getCallingConv() < CallingConv::FirstTargetCC)
    return;
  // LLVM would report a malformed attribute again for each question.
  auto IsMalformed = [&](StringRef Name, unsigned Count) {
    return F.hasFnAttribute(Name) && integersOf(F, Name).size() != Count;
  };
  if (IsMalformed("amdgpu-flat-work-group-size", 2) ||
      IsMalformed("amdgpu-dynamic-vgpr-block-size", 1))
    return;

  const TargetSubtargetInfo *Subtarget = &MF.getSubtarget();
  auto Waves = [&](unsigned LDS, unsigned SGPRs, unsigned VGPRs) {
    return mostWaves(computeOccupancy(Subtarget, F, LDS, SGPRs, VGPRs));
  };
  SmallVector<unsigned, 2> Asked = integersOf(F, "amdgpu-waves-per-eu");
  const unsigned Unhindered = Waves(0, 0, 0);
  Event E(Tag::OccupancySteps);
  E << Number << maxWavesPerEU(Subtarget) << Unhindered
    << (Asked.size() == 2 ? Asked[1] : 0);
  reportWaveSteps(E, 1 << 11, [&](unsigned N) { return Waves(0, 0, N); });
  reportWaveSteps(E, 1 << 8, [&](unsigned N) { return Waves(0, N, 0); });
  reportWaveSteps(E, 1 << 20, [&](unsigned N) { return Waves(N, 0, 0); });
}

} // namespace probe
