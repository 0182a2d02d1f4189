package lit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A substitution is an s command of sed's whose pattern is plain text.
type substitution struct {
	old, new string
	isGlobal bool // else it replaces the first on each line
}

func (s substitution) apply(text string) string {
	if s.isGlobal {
		return strings.ReplaceAll(text, s.old, s.new)
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.Replace(line, s.old, s.new, 1))
	}
	return out.String()
}

// sed follows a call of sed that only substitutes.
func (sh *shell) sed(c call) content {
	var scripts, operands []string
	for i := 0; i < len(c.args); i++ {
		switch arg := c.args[i]; {
		case arg == "-e" && i+1 < len(c.args):
			i++
			scripts = append(scripts, c.args[i])
		case strings.HasPrefix(arg, "-") && arg != "-":
			sh.spoil("sed "+arg, c.args) // as -i would
			return content{problem: problem{ComplexSed, fmt.Sprintf("sed's option %s is not supported", arg)}}
		default:
			operands = append(operands, arg)
		}
	}
	if scripts == nil && operands != nil {
		scripts, operands = operands[:1], operands[1:]
	}
	script := strings.Join(scripts, ";")
	edits, isPlain := parseSubstitutions(strings.ReplaceAll(script, "%%", "%"))
	in := sh.concatenate(operands, c.stdin)
	switch {
	case !isPlain || firstLitVariable(scripts) != "":
		return content{problem: cmp.Or(in.problem, problem{ComplexSed, fmt.Sprintf("sed's script %s does more than replace plain text", script)})}
	case in.tools != nil:
		return madeBy("sed, from the output of opt or llvm-as")
	}
	in.pieces = slices.Clone(in.pieces)
	for i := range in.pieces {
		in.pieces[i].edits = slices.Concat(in.pieces[i].edits, edits)
	}
	return in.bounded()
}

// parseSubstitutions reads a script such as "s/a/b/g;s,c,d,". isPlain is false for any other.
func parseSubstitutions(script string) (edits []substitution, isPlain bool) {
	for {
		if script = strings.TrimLeft(script, "; "); script == "" {
			return edits, edits != nil
		}
		if len(script) < 2 || script[0] != 's' || !isPunctuation(script[1]) || script[1] == '\\' {
			return nil, false
		}
		delimiter := script[1]
		old, rest, oldIsPlain := cutPlain(script[2:], delimiter, `.*[^$`, `(){}+?|<>'`+"`")
		replacement, rest, newIsPlain := cutPlain(rest, delimiter, "&", "")
		flags, rest, _ := strings.Cut(rest, ";")
		if flags = strings.TrimSpace(flags); old == "" || !oldIsPlain || !newIsPlain || flags != "" && flags != "g" {
			return nil, false
		}
		edits, script = append(edits, substitution{old, replacement, flags == "g"}), rest
	}
}

// cutPlain reads up to a delimiter. The text is not plain if it has a special character, or one that a backslash makes special.
func cutPlain(script string, delimiter byte, special, specialIfEscaped string) (text, rest string, isPlain bool) {
	var plain []byte
	for i := 0; i < len(script); i++ {
		switch c := script[i]; {
		case c == delimiter:
			return string(plain), script[i+1:], true
		case strings.IndexByte(special, c) >= 0:
			return "", "", false
		case c != '\\':
			plain = append(plain, c)
		case i+1 == len(script) || !isPunctuation(script[i+1]) || strings.IndexByte(specialIfEscaped, script[i+1]) >= 0:
			return "", "", false
		default:
			i++
			plain = append(plain, script[i])
		}
	}
	return "", "", false
}

func isPunctuation(c byte) bool {
	return c < unicode.MaxASCII && (unicode.IsPunct(rune(c)) || unicode.IsSymbol(rune(c)))
}
