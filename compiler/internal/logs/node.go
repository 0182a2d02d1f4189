package logs

import (
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A printed is a node as one line spells it, before its leaves have ids.
type printed struct {
	capture.Node
	operands []printedOperand
}

type printedOperand struct {
	capture.Operand
	leaf *capture.Node // if it was printed inline
}

// cutID reads a leading "t12" or "0x55d0".
func cutID(text string) (id, rest string, ok bool) {
	end := 0
	if strings.HasPrefix(text, "0x") && len(text) > 2 && isHex(text[2]) {
		end = 2 + span(text[2:], isHex)
	} else if strings.HasPrefix(text, "t") {
		if _, after, isNumber := cutNumber(text[1:]); isNumber {
			end = len(text) - len(after)
		}
	}
	if end == 0 || end < len(text) && isNameByte(text[end]) {
		return "", text, false
	}
	return text[:end], text[end:], true
}

func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '.' }
func isTypeByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == ',' }

func cutNodeHead(line string) (id, types, rest string, ok bool) {
	id, rest, ok = cutID(line)
	if !ok || !strings.HasPrefix(rest, ": ") {
		return "", "", "", false
	}
	end := 2 + span(rest[2:], isTypeByte)
	types = rest[2:end]
	rest, ok = strings.CutPrefix(rest[end:], " = ")
	return id, types, rest, ok && types != ""
}

func startsNode(line string) bool {
	_, _, _, ok := cutNodeHead(line)
	return ok
}

func cutOpcode(text string) (opcode, rest string) {
	if strings.HasPrefix(text, "<<") {
		if end := strings.Index(text[:min(len(text), 60)], ">>"); end > 0 {
			return text[:end+2], text[end+2:]
		}
	}
	if rest, found := strings.CutPrefix(text, "Unknown intrinsic"); found {
		return "Unknown intrinsic", rest
	}
	end := span(text, isNameByte)
	for end > 0 && strings.HasPrefix(text[end:], "::") {
		end += 2 + span(text[end+2:], isNameByte)
	}
	return text[:end], text[end:]
}

// wordEnd finds the first space, or comma before one, outside brackets and
// quotes. It also reports whether those were all closed.
func wordEnd(text string) (end int, closed bool) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '"', '`', '\'':
			length := strings.IndexByte(text[i+1:], c)
			if length < 0 {
				return len(text), false
			}
			i += length + 1
		case '<', '(', '[', '{':
			depth++
		case '>', ')', ']', '}':
			// "[0 -> 5]" and "[NoOfDbgValues>0]" close nothing.
			if depth > 0 && (c != '>' || text[i-1] != '-' && !strings.HasPrefix(text[i:], ">0]")) {
				depth--
			}
		case ' ', ',':
			if depth == 0 && (c == ' ' || i+1 == len(text) || text[i+1] == ' ') {
				return i, true
			}
		}
	}
	return len(text), depth == 0
}

// cutLeafHead reads the "Constant:i32" of an inline leaf.
func cutLeafHead(text string) (opcode, types, rest string, ok bool) {
	opcode, rest = cutOpcode(text)
	if opcode == "" || len(rest) < 2 || rest[0] != ':' || !isLetter(rest[1]) {
		return "", "", text, false
	}
	types = strings.TrimRight(rest[1:1+span(rest[1:], isTypeByte)], ",")
	return opcode, types, rest[1+len(types):], true
}

func startsOperand(text string) bool {
	_, _, isID := cutID(text)
	if isID || strings.HasPrefix(text, "<null>") {
		return true
	}
	_, _, _, isLeaf := cutLeafHead(text)
	return isLeaf
}

// cutSuffix reads what stands between an opcode and the next operand: flags,
// detail and divergence. It drops what -dag-dump-verbose adds.
func cutSuffix(n *capture.Node, text string) (rest string, ok bool) {
	for len(text) > 1 && text[0] == ' ' && isLower(text[1]) && !startsOperand(text[1:]) {
		end := 1 + span(text[1:], func(c byte) bool { return isLower(c) || c == '-' })
		n.Flags, text = append(n.Flags, text[1:end]), text[end:]
	}
	at, detailEnd, inDetail := 0, 0, true
	for at < len(text) && text[at] != ',' {
		if text[at] == ' ' {
			at++
			if startsOperand(text[at:]) {
				at--
				break
			}
		}
		word := text[at:]
		if hasAnyPrefix(word, ";", "//") { // an address, or somebody's remark
			at = len(text)
			break
		}
		if strings.HasPrefix(word, "# D:") && len(word) > 4 {
			n.Divergent, inDetail = word[4] == '1', false
			at += 5
			continue
		}
		end, closed := wordEnd(word)
		if !closed {
			return "", false
		}
		if end == 0 && word != "" && word[0] == ',' && len(word) > 1 && word[1] != ' ' {
			end = 1
		}
		if strings.HasSuffix(word[:end], "#") && strings.HasPrefix(word[end:], " D:") { // LLVM 7 prints no space
			end--
		}
		inDetail = inDetail && !hasAnyPrefix(word, "[ORD=", "[ID=", "[NoOfDbgValues", "[pcsections", "[mmra")
		at += end
		if inDetail && end > 0 {
			detailEnd = at
		}
	}
	if detailEnd > 0 {
		n.Detail = text[:detailEnd]
		if !strings.HasSuffix(n.Opcode, "BasicBlock") {
			n.Detail = syntax.WithoutAddresses(n.Detail)
		}
		n.Memory = memoryOperands(n.Detail)
		n.Machine = strings.HasPrefix(n.Detail, "<Mem:")
	}
	return text[at:], true
}

func memoryOperands(detail string) (found []string) {
	if !strings.HasPrefix(detail, "<") || !strings.HasSuffix(detail, ">") {
		return nil
	}
	text := strings.TrimPrefix(detail[1:len(detail)-1], "Mem:")
	for {
		start := len(text) - len(strings.TrimPrefix(text, "Volatile "))
		if !hasAnyPrefix(text[start:], "(", "LD", "ST") {
			return found
		}
		end, _ := wordEnd(text[start:])
		if !strings.ContainsAny(text[start:start+end], "([") {
			return found
		}
		found = append(found, text[:start+end])
		text = strings.TrimLeft(text[start+end:], ", ")
	}
}

// parseNode reads a node's line, or returns nil.
func (b *block) parseNode(line string) *printed {
	id, types, rest, ok := cutNodeHead(line)
	if !ok {
		return nil
	}
	p := &printed{Node: capture.Node{ID: b.id(id), Types: b.typeLists.split(types)}}
	if p.Opcode, rest = cutOpcode(rest); p.Opcode == "" {
		return nil
	}
	if rest, ok = cutSuffix(&p.Node, rest); !ok {
		return nil
	}
	if rest != "" {
		p.operands = make([]printedOperand, 0, 1+strings.Count(rest, ", "))
	}
	for ok && rest != "" {
		if rest = strings.TrimLeft(rest, ", "); rest == "" {
			return nil // It goes on in the next line.
		}
		if name, after, isID := cutID(rest); isID {
			op := capture.Operand{Node: b.id(name)}
			if strings.HasPrefix(after, ":") {
				op.Result, after, _ = cutNumber(after[1:])
			}
			p.operands, rest = append(p.operands, printedOperand{Operand: op}), after
			if !strings.HasPrefix(rest, ",") { // Before LLVM 3.8 the detail came last.
				if strings.HasPrefix(rest, "<") {
					_, ok = cutSuffix(&p.Node, rest)
				}
				break
			}
		} else if opcode, types, after, isLeaf := cutLeafHead(rest); isLeaf {
			leaf := &capture.Node{Opcode: opcode, Types: b.typeLists.split(types)}
			p.operands = append(p.operands, printedOperand{leaf: leaf})
			rest, ok = cutSuffix(leaf, after)
		} else if after, isNull := strings.CutPrefix(rest, "<null>"); isNull {
			p.operands, rest = append(p.operands, printedOperand{leaf: &capture.Node{Opcode: "<null>", Types: []string{unknownType}}}), after
		} else {
			break // a source location
		}
	}
	if !ok {
		return nil
	}
	return p
}

// typeLists lets nodes share their lists of types.
type typeLists map[string][]string

func (t typeLists) split(types string) []string {
	list := t[types]
	if list == nil {
		list = strings.Split(types, ",")
		t[types] = list
	}
	return list
}
