let Predicates = [HasMul, IsModern] in
def : Pat<(i32 (mul i32:$a, i32:$b)), (MUL $a, $b)>;

def : Pat<(i32 (aligned_load Address:$at)), (LOAD_FAST Address:$at)>;
def : Pat<(i32 (load Address:$at)), (LOAD Address:$at)>;
def : Pat<(f32 (bitconvert i32:$a)), (f32 GPR:$a)>;

// Enough of these that their scope's size takes two bytes only with coverage.
foreach n = 1...6 in
def : Pat<(i32 (shl i32:$a, (i32 n))), (ADD $a, (ADD $a, $a))>;

def CanMultiply : Predicate<"Subtarget->hasMul()">;
let Predicates = [CanMultiply] in
def : Pat<(i32 (mul i32:$a, i32:$b)), (MUL $a, $b)>;

// On one line, since LLVM 19 places the fragment at its class, and later ones at its use.
class OneUse<SDNode op> : PatFrag<(ops node:$a), (op node:$a), [{ return N->hasOneUse(); }]>; def : Pat<(i32 (OneUse<abs> i32:$a)), (ADD $a, $a)>;
