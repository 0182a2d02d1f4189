package comment

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// A TouchedTest is a test that a patch adds or changes, compared stage by stage.
type TouchedTest struct {
	Path        string
	Runs        int
	Differences []RunDifference
	InTrouble   bool   // some RUN line was not compared
	Remark      string // in plain words
}

// A RunDifference is a RUN line whose sides differ in some stage.
type RunDifference struct {
	Run     int
	First   string
	Output  compare.Output
	Comment string // as Markdown writes it
}

// Patch returns one comment, of at most 16 KiB, on the tests that a patch touches.
func Patch(tests []TouchedTest) string {
	const listShare, leastShare, noteRoom = 4 << 10, 2 << 10, 200
	if len(tests) == 0 {
		return "This patch adds or changes no test that calls llc.\n"
	}
	var list, sections, leftOut []string
	for _, t := range tests {
		list = append(list, t.item())
		for _, d := range t.Differences {
			sections = append(sections, fmt.Sprintf("### %s, RUN line %d\n\n%s", code(clip(t.Path, maxLine)), d.Run, d.Comment))
		}
	}
	text := patchHeadline(tests) + "\n\n"
	listed := fitting(list, listShare-len(text))
	text += strings.Join(list[:listed], "")
	if listed < len(list) {
		leftOut = append(leftOut, fmt.Sprintf("%d of the %d tests in the list", len(list)-listed, len(list)))
	}
	// Each RUN line gets an equal share of what those before it left.
	for i, section := range sections {
		room := maxSize - noteRoom - len(text)
		if room < leastShare {
			leftOut = append(leftOut, fmt.Sprintf("the details of %d of the %d RUN lines that differ", len(sections)-i, len(sections)))
			break
		}
		text += "\n" + firstLines(section, max(room/(len(sections)-i), leastShare))
	}
	if leftOut != nil {
		text += "\nLeft out for size: " + strings.Join(leftOut, "; ") + ".\n"
	}
	return text
}

func patchHeadline(tests []TouchedTest) string {
	runs, failing, code, data, early, inTrouble := 0, 0, 0, 0, 0, false
	for _, t := range tests {
		runs, inTrouble = runs+t.Runs, inTrouble || t.InTrouble
		for _, d := range t.Differences {
			switch d.Output {
			case compare.OutcomeDiffers:
				failing++
			case compare.SameOutput, compare.UnknownOutput:
				early++
			case compare.DataDiffers, compare.DebugInfoDiffers, compare.ProcessorDiffers:
				data++
			default:
				code++
			}
		}
	}
	text := fmt.Sprintf("The generated code differs for %d", code)
	switch {
	case failing > 0:
		text = fmt.Sprintf("A side fails, and the other does not fail alike, for %d", failing)
	case code > 0 || inTrouble:
	case data > 0:
		text = fmt.Sprintf("The instructions are the same for %d", runs)
	case early > 0:
		text = fmt.Sprintf("The assembly is the same for %d", runs)
	}
	text = fmt.Sprintf("**%s of %d llc RUN lines** in the tests that this patch touches.", text, runs)
	if failing > 0 && code > 0 {
		text += fmt.Sprintf(" For %d, the generated code differs.", code)
	}
	if data > 0 {
		text += fmt.Sprintf(" For %d, only data or directives differ.", data)
	}
	if early > 0 {
		text += fmt.Sprintf(" For %d, only earlier stages differ.", early)
	}
	return text
}

func (t TouchedTest) item() string {
	var found []string
	for _, d := range t.Differences {
		words := fmt.Sprintf("RUN line %d from %s", d.Run, code(clip(d.First, maxName)))
		switch d.Output {
		case compare.SameOutput:
			words += " (same assembly)"
		case compare.OutcomeDiffers:
			words += " (**a side fails**)"
		}
		found = append(found, words)
	}
	text := strings.Join(found, ", ")
	switch {
	case t.InTrouble:
		text = strings.TrimSuffix("**not fully compared**; the job's log says why. "+text, ". ")
	case text == "":
		text = "no difference"
	}
	if t.Remark != "" {
		text += " (" + t.Remark + ")"
	}
	return "- " + code(clip(t.Path, maxLine)) + ": " + text + "\n"
}

var fenceStart = regexp.MustCompile("^```+")

// firstLines keeps the lines of Markdown that fit, and counts the rest. It closes a fence
// that it cuts, never cuts a graph, and does not end on a line that introduces the next.
func firstLines(text string, room int) string {
	const noteRoom = 60
	if len(text) <= room {
		return text
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	kept, closer, fence, isGraph := 0, "", "", false
	for i, line := range lines {
		opens := fence == "" && fenceStart.MatchString(line)
		if opens {
			fence, isGraph = fenceStart.FindString(line), strings.HasSuffix(line, "mermaid")
		} else if line == fence {
			fence = ""
		}
		if room -= len(line) + 1; room < len(fence)+noteRoom {
			break
		}
		if inFence := fence != ""; inFence && !opens && !isGraph || !inFence && line != "" && !strings.HasSuffix(line, ":") {
			kept, closer = i+1, fence
		}
	}
	text = strings.TrimSuffix(strings.Join(append(lines[:kept:kept], closer), "\n"), "\n")
	return fmt.Sprintf("%s\n\nLeft out for size: the last %d lines on this RUN line.\n", text, len(lines)-kept)
}
