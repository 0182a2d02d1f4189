package llcflags

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// AttributeFlag is the explorer's own flag -attribute=KEY=VALUE, which llc lacks. It gives every function
// that the input defines the attribute "KEY"="VALUE", and with an empty VALUE takes that attribute away.
const AttributeFlag = "attribute"

// An Attribute is the value of one AttributeFlag.
type Attribute struct{ Key, Value string }

// Flag spells the flag that asks for the attribute.
func (a Attribute) Flag() string { return "-" + AttributeFlag + "=" + a.Key + "=" + a.Value }

// String spells the attribute as IR does.
func (a Attribute) String() string { return fmt.Sprintf("%q=%q", a.Key, a.Value) }

// None of these characters means anything to IR's strings, to a shell or to sed's replacements.
var attributeValue = regexp.MustCompile(`^(\w[\w.-]*)=([\w.,+-]*)$`)

// Attributes returns those that the flags ask for, the last for each key. The error is for the first that cannot be read.
func Attributes(flags []string) (attributes []Attribute, err error) {
	for _, o := range Options(flags) {
		if !o.Is(AttributeFlag) {
			continue
		}
		found := attributeValue.FindStringSubmatch(o.Value)
		if found == nil {
			return nil, fmt.Errorf("-%s=%s is not KEY=VALUE, or KEY= to take the attribute away; a value has only letters, digits and . , + - _", AttributeFlag, o.Value)
		}
		attributes = slices.DeleteFunc(attributes, func(a Attribute) bool { return a.Key == found[1] })
		attributes = append(attributes, Attribute{found[1], found[2]})
	}
	return attributes, nil
}

// The explorer and the sed of Command edit IR by the same patterns, so that llc gets the same from both.
var (
	// headerEnd matches the line that holds the brace which opens a function's body.
	headerEnd = regexp.MustCompile(`^( *define .*|[^;=:]*)\).*\{[^{}]*(ret .*\})?$|^ *\{$`)
	// afterAttributes matches the first thing on that line that follows the function's attributes.
	afterAttributes = regexp.MustCompile(` (section|partition|comdat|gc|prefix|prologue|personality|![^ ]+)[ (]|\{[^{]*$`)
)

// An attribute is renamed to take it away, since a group of attributes may not be empty.
const renamedAttribute = `"without-%s"=`

// attributeEdits returns the pattern of the attributes to take away, and the text of those to add.
func attributeEdits(attributes []Attribute) (old, added string) {
	var keys []string
	for _, a := range attributes {
		keys = append(keys, regexp.QuoteMeta(a.Key))
		if a.Value != "" {
			added += " " + a.String()
		}
	}
	return `"(` + strings.Join(keys, "|") + `)" *=`, added
}

var (
	renamedWithValue = regexp.MustCompile(` *"without-[\w.-]+"= *"[^"]*"`)
	needsNoFiller    = regexp.MustCompile(`^\s*(define |declare |attributes .*\{\s*[^\s}])`)
)

// ApplyAttributes returns IR, or MIR that holds IR, with the attributes, and how many functions' headers it found. Lines keep their numbers.
func ApplyAttributes(text string, attributes []Attribute) (edited string, headers int) {
	pattern, added := attributeEdits(attributes)
	old, lines := regexp.MustCompile(pattern), strings.Split(text, "\n")
	for i, line := range lines {
		if strings.Contains(line, `"`) && old.MatchString(line) {
			line = old.ReplaceAllString(line, fmt.Sprintf(renamedAttribute, "${1}"))
			if tidy := renamedWithValue.ReplaceAllString(line, ""); needsNoFiller.MatchString(tidy) {
				line = tidy
			}
		}
		if strings.Contains(line, "{") && headerEnd.MatchString(line) {
			headers++
			if at := afterAttributes.FindStringIndex(line)[0]; added != "" {
				line = strings.TrimRight(line[:at], " ") + added + " " + strings.TrimLeft(line[at:], " ")
			}
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n"), headers
}

// Command spells the shell command that compiles its standard input with the flags. Attributes take a sed before llc.
func Command(flags []string) string {
	attributes, _ := Attributes(flags) // One that cannot be read stays, and llc refuses it as the explorer does.
	if attributes == nil {
		return Join(append([]string{"llc"}, flags...))
	}
	old, added := attributeEdits(attributes)
	script := "s/" + old + "/" + fmt.Sprintf(renamedAttribute, `\1`) + "/g"
	if added != "" {
		script += "; /" + headerEnd.String() + "/s/" + afterAttributes.String() + "/" + added + " &/"
	}
	return Join([]string{"sed", "-E", script}) + " | " + Command(Without(flags, AttributeFlag))
}
