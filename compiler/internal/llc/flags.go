package llc

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
)

// An option is one occurrence of a flag, as the words flags[start:end].
type option struct {
	value      string
	start, end int
}

func occurrences(flags []string, name string) []option {
	var found []option
	for i, flag := range flags {
		spelled, value, hasValue := strings.Cut(flag, "=")
		if spelled != "-"+name && spelled != "--"+name {
			continue
		}
		o := option{value, i, i + 1}
		if !hasValue && i+1 < len(flags) && !strings.HasPrefix(flags[i+1], "-") {
			o.value, o.end = flags[i+1], i+2
		}
		found = append(found, o)
	}
	return found
}

func lastValue(flags []string, name string) string {
	found := occurrences(flags, name)
	if len(found) == 0 {
		return ""
	}
	return found[len(found)-1].value
}

// refusal turns away what the probe's own option parser does.
func refusal(flags []string) error {
	if occurrences(flags, "time-compilations") != nil {
		return probe.Refusal("-time-compilations is not supported: remove it")
	}
	if lastValue(flags, "filetype") == "obj" {
		return probe.Refusal("-filetype=obj gives no text to show: remove it, and add -show-mc-encoding to see the bytes")
	}
	return nil
}

var repeatedOption = regexp.MustCompile(`for the --?(\S+) option: may only occur zero or one times`)

// maxMendings bounds the runs that end in llc's option parser or IR parser.
const maxMendings = 8

// compile runs llc, and mends the flags where an old one asks for it: only llc
// knows which options are lists, and whether the source has opaque pointers.
// It returns the user's flags as they were in the end.
func (r *Runner) compile(ctx context.Context, source []byte, printing, flags []string) (*outcome, []string, error) {
	for mendings := 0; ; mendings++ {
		// Naming the input makes any other input file an error.
		out, err := r.runProgram(ctx, r.program, r.limits, source, slices.Concat([]string{"-"}, printing, flags))
		if err != nil || out.state.ExitCode() != 1 || mendings == maxMendings {
			return out, flags, err
		}
		complaint := out.stderr[:min(len(out.stderr), 4096)]
		switch repeated := repeatedOption.FindStringSubmatch(complaint); {
		case strings.Contains(complaint, "Too many positional arguments"):
			return nil, nil, probe.Refusal(fmt.Sprintf("%s is not a flag: the source is the only input, so remove it", strayWords(flags)))
		case repeated != nil:
			if ours := occurrences(printing, repeated[1]); ours != nil {
				printing = without(printing, ours)
			} else if theirs := occurrences(flags, repeated[1]); len(theirs) > 1 {
				flags = without(flags, theirs[:len(theirs)-1])
			} else {
				return out, flags, nil
			}
		case strings.Contains(complaint, "-opaque-pointers mode") && occurrences(flags, "opaque-pointers") == nil:
			flags = slices.Concat(flags, []string{"-opaque-pointers"})
		default:
			return out, flags, nil
		}
	}
}

func without(flags []string, options []option) []string {
	flags = slices.Clone(flags)
	for _, o := range slices.Backward(options) {
		flags = slices.Delete(flags, o.start, o.end)
	}
	return flags
}

// strayWords lists the words that llc may have taken for an input file.
func strayWords(flags []string) string {
	var words []string
	for _, flag := range flags {
		if flag == "-" || !strings.HasPrefix(flag, "-") {
			words = append(words, fmt.Sprintf("%q", flag))
		}
	}
	return strings.Join(words, " or ")
}
