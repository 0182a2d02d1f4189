package logs

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

var (
	failedAssertion = regexp.MustCompile("(?m)^(?:\\S+: )?(\\S+:\\d+): .*?: (Assertion `.*' failed)\\.$")
	unreachable     = regexp.MustCompile(`(?m)^(?:(.*)\n)?UNREACHABLE executed at (\S+:\d+)!$`)
	inLLVM          = regexp.MustCompile(`^.*/llvm/((?:lib|include|tools)/.*)`)
)

// QuoteAssertion puts the failed assertion or llvm_unreachable that ended a build with assertions into
// its crash's message. It leaves out where on this machine LLVM's sources are, since Captures get shared.
func QuoteAssertion(c *capture.Capture, stderr string) {
	if c.Status != capture.Crashed {
		return
	}
	var what, path string
	if found := failedAssertion.FindStringSubmatch(stderr); found != nil {
		path, what = found[1], found[2]
	} else if found := unreachable.FindStringSubmatch(stderr); found != nil {
		path, what = found[2], strings.TrimSuffix("UNREACHABLE executed: "+found[1], ": ")
	} else {
		return
	}
	place := path[strings.LastIndexByte(path, '/')+1:]
	if found := inLLVM.FindStringSubmatch(path); found != nil {
		place = found[1]
	}
	c.Failure.Message, c.Stderr = fmt.Sprintf("%s, at %s", what, place), strings.ReplaceAll(c.Stderr, path, place)
}
