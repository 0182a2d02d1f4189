// A small target, with one of each thing that the reader names.
include "llvm/Target/Target.td"
include "llvm/Target/GlobalISel/Combine.td"

def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }

let Namespace = "Toy" in {
  def R0 : Register<"r0">;
  def R1 : Register<"r1">;
}
def GPR : RegisterClass<"Toy", [i32, f32], 32, (add R0, R1)>;

def HasMul : Predicate<"Subtarget->hasMul()">;
def IsModern : Predicate<"Subtarget->getGeneration() >= 3 && "
                         "!Subtarget->isNamed(\"old\")">;

def Address : ComplexPattern<i32, 2, "SelectAddress">;
def MemOperand : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }

def aligned_load : PatFrag<(ops node:$ptr), (load node:$ptr), [{
  return cast<LoadSDNode>(N)->getAlign() >= 8;
}]>;

class ToyInst<dag outs, dag ins, list<dag> pattern = []> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = outs;
  let InOperandList = ins;
  let Pattern = pattern;
}

def ADD : ToyInst<(outs GPR:$sum), (ins GPR:$left, GPR:$right),
                  [(set i32:$sum, (add i32:$left, i32:$right))]>;
def MUL : ToyInst<(outs GPR:$product), (ins GPR:$left, GPR:$right)>;
let mayLoad = 1 in {
  def LOAD : ToyInst<(outs GPR:$value), (ins MemOperand:$from)>;
  def LOAD_FAST : ToyInst<(outs GPR:$value), (ins MemOperand:$from)>;
}

include "ToyPatterns.td"

def drop_freeze : GICombineRule<
  (defs root:$to), (match (G_FREEZE $to, $from)), (apply (GIReplaceReg $to, $from))>;
def halve : GICombineRule<
  (defs root:$mi), (match (wip_match_opcode G_UDIV):$mi, [{ return isByTwo(*${mi}); }]),
  (apply [{ makeShift(*${mi}); }])>;
def ToyCombiner : GICombiner<"ToyCombinerImpl", [drop_freeze, halve]>;
