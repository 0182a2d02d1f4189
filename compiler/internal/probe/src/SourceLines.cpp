#include "SourceLines.h"
#include "Hooks.h"
#include "llvm/AsmParser/LLLexer.h"
#include "llvm/IR/BasicBlock.h"
#include "llvm/IR/ValueMap.h"

using namespace llvm;

namespace probe {
namespace {

struct Token {
  lltok::Kind Kind;
  const char *Start;
};

struct StaysOnReplacement : ValueMapConfig<const Value *> {
  enum { FollowRAUW = false };
};

bool IsWatching;
const LLLexer *SourceLexer;
const char *Counted; // how far Line has been counted
unsigned Line = 1, Parentheses, Braces;
std::vector<Token> Tokens; // outside parentheses, since the last instruction
ValueMap<const Value *, unsigned, StaysOnReplacement> Lines;

/// Finds the start of the instruction that has just been parsed. Labels, debug
/// records and the last instruction's metadata come before it.
const char *startOf(const Instruction &I) {
  StringRef Opcode = I.getOpcodeName();
  for (size_t At = 0; At < Tokens.size(); ++At) {
    if (Tokens[At].Kind == lltok::LabelStr ||
        strncmp(Tokens[At].Start, Opcode.data(), Opcode.size()) != 0)
      continue;
    bool IsNamed = At >= 2 && Tokens[At - 1].Kind == lltok::equal;
    return Tokens[IsNamed ? At - 2 : At].Start;
  }
  return nullptr;
}

void noteInsertion(Instruction &I, BasicBlock &Block, BasicBlock::iterator At) {
  // What upgrades an old intrinsic is put in front of it.
  if (At != Block.end()) {
    Lines.insert({&I, sourceLine(*At)});
  } else if (const char *Start = startOf(I)) {
    Line += std::count(Counted, Start, '\n');
    Counted = Start;
    Lines.insert({&I, Line});
    // The parser has already read one token of what follows.
    Tokens.erase(Tokens.begin(), Tokens.end() - 1);
  }
}

} // namespace

PROBE_WRAP(SourceLines,
           "_ZN4llvm7LLLexerC1ENS_9StringRefERNS_9SourceMgrERNS_"
           "12SMDiagnosticERNS_11LLVMContextE",
           void, ConstructLexer, LLLexer *Lexer, StringRef Text,
           SourceMgr &Sources, SMDiagnostic &Error, LLVMContext &Context) {
  realConstructLexer(Lexer, Text, Sources, Error, Context);
  // A parser has two lexers, and uses the second.
  if (IsWatching) {
    SourceLexer = Lexer;
    Counted = Text.data();
  }
}

PROBE_WRAP(SourceLines, "_ZN4llvm7LLLexer8LexTokenEv", lltok::Kind, LexToken,
           LLLexer *Lexer) {
  lltok::Kind Kind = realLexToken(Lexer);
  if (Lexer != SourceLexer)
    return Kind;
  // Only a function has instructions, and its body is in braces.
  Braces += (Kind == lltok::lbrace) - (Kind == lltok::rbrace);
  if (Braces == 0 && Kind != lltok::rbrace) {
    Tokens.clear();
    return Kind;
  }
  Parentheses += (Kind == lltok::lparen) - (Kind == lltok::rparen);
  if (Parentheses == 0)
    Tokens.push_back({Kind, Lexer->getLoc().getPointer()});
  return Kind;
}

// The lists of a build with assertions know their sentinels, which is part of
// their type.
#if LLVM_ENABLE_ABI_BREAKING_CHECKS
#define PROBE_TRACKS_SENTINEL "Lb1E"
#else
#define PROBE_TRACKS_SENTINEL "Lb0E"
#endif

PROBE_WRAP(
    SourceLines,
    "_ZN4llvm11Instruction10insertIntoEPNS_10BasicBlockENS_21ilist_iterator_w_"
    "bitsINS_12ilist_detail12node_optionsIS0_" PROBE_TRACKS_SENTINEL
    "Lb0EvLb1ES1_EELb0ELb0EEE",
    BasicBlock::iterator, InsertInto, Instruction *I, BasicBlock *Block,
    BasicBlock::iterator At) {
  if (SourceLexer)
    noteInsertion(*I, *Block, At);
  return realInsertInto(I, Block, At);
}

void watchParser(bool IsParsing) {
  IsWatching = IsParsing;
  SourceLexer = nullptr;
}

unsigned sourceLine(const Instruction &I) { return Lines.lookup(&I); }

} // namespace probe
