package logs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

var unknownSetting = regexp.MustCompile(`(?m)^'(.+)' is not a recognized (processor|feature) for this target.*\n?`)

// LiftUnknownSettings makes one warning of each complaint about a processor or feature, which
// LLVM prints bare and many times over. They go first among the Diagnostics, processors before features.
func LiftUnknownSettings(c *capture.Capture, stderr string) {
	if !strings.Contains(stderr, "is not a recognized") { // Far quicker than the pattern.
		return
	}
	var processors, features []capture.Diagnostic
	seen := map[string]bool{}
	for _, found := range unknownSetting.FindAllStringSubmatch(stderr, -1) {
		d := capture.Diagnostic{Severity: capture.Warning, Kind: capture.UnknownFeature, Message: strings.TrimSpace(found[0]), Unknown: found[1]}
		switch {
		case seen[d.Unknown]:
		case found[2] == "processor":
			d.Kind = capture.UnknownProcessor
			processors = append(processors, d)
		default:
			features = append(features, d)
		}
		seen[d.Unknown] = true
	}
	c.Diagnostics = slices.Concat(processors, features, c.Diagnostics)
	c.Stderr = unknownSetting.ReplaceAllString(c.Stderr, "")
}
