package llc

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// refusal turns away what the probe's own option parser does.
func refusal(flags []string) error {
	if llcflags.Has(flags, "time-compilations") {
		return backend.Refusal("-time-compilations is not supported: remove it")
	}
	if llcflags.Value(flags, "filetype") == "obj" {
		return backend.Refusal("-filetype=obj gives no text to show: remove it, and add -show-mc-encoding to see the bytes")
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
			return nil, nil, backend.Refusal(fmt.Sprintf("%s is not a flag: the source is the only input, so remove it", strayWords(flags)))
		case repeated != nil:
			if llcflags.Has(printing, repeated[1]) {
				printing = llcflags.Without(printing, repeated[1])
			} else if fewer := withoutRepeats(flags, repeated[1]); len(fewer) < len(flags) {
				flags = fewer
			} else {
				return out, flags, nil
			}
		case strings.Contains(complaint, "-opaque-pointers mode") && !llcflags.Has(flags, "opaque-pointers"):
			flags = slices.Concat(flags, []string{"-opaque-pointers"})
		default:
			return out, flags, nil
		}
	}
}

// withoutRepeats keeps only the last occurrence of an option.
func withoutRepeats(flags []string, name string) []string {
	options := llcflags.Options(flags)
	for i, o := range slices.Backward(options) {
		if o.Name == name {
			return slices.Concat(llcflags.Without(llcflags.Spell(options[:i]), name), llcflags.Spell(options[i:]))
		}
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
