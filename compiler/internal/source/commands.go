package source

import (
	"regexp"
	"slices"
	"strings"
)

// A Command is a call of one of LLVM's programs that a paste holds.
type Command struct {
	Line      int    // where it starts, from 1
	Text      string // for a shell, from the program's name on
	IsInStack bool   // a stack dump gives it as "Program arguments"
}

var (
	// A program, perhaps with its folder and version, and then a flag, a redirection or a file.
	programCall = regexp.MustCompile("(?:^|[\\s`(>*\"'])((?:[^\\s`(>*\"']*[/\\\\])?((?:llc|opt|llvm-as|(?:amd)?clang(?:\\+\\+)?|hipcc)(?:-[\\d.]+)?(?:\\.exe)?))\"?\\s+" +
		"(?:--?[A-Za-z]|[<\\\\%]|[^\\s`]+\\.(?:ll|mir|bc|ir|c|cc|cpp|cxx|cl|hip|cu)\\b)")
	// What comes before a command that has its line to itself: a prompt, or a program that runs it.
	shellPrefix = regexp.MustCompile(`^\s*(.*[$%>❯➜»]|\++|#|.*Program arguments:|.*RUN:( at line \d+:?)?|.*[|&])?(\s*\b(\w+=\S*|time|not|env|gdb|lldb|valgrind|timeout \S+)\b|\s+--\w*)*\s*"?$`)
	shellWord   = regexp.MustCompile(`(?:[^\s'"]|'[^']*'|"[^"]*")+`)
	heredoc     = regexp.MustCompile(`<<-? *['"]?\w+['"]?`)
	valuedFlag  = regexp.MustCompile(`^--?(o|x|I|D|p|mtriple|march|mcpu|mattr|target|triple|target-\w+|run-pass|passes|(start|stop)-\w+|\w+-model|filetype|mllvm|Xclang)$`)
	wrappedFlag = regexp.MustCompile(`^--?[A-Za-z][\w-]*(=\S+)?( |$)`) // starts the rest of a command that mail has wrapped
	commentMark = regexp.MustCompile(`^\s*(;+|#+|//|>)?\s*(RUN:)?`)

	// Word processors and web pages put these in place of what was typed.
	typography = strings.NewReplacer("–", "-", "—", "--", "−", "-", "‑", "-", "‐", "-", "“", `"`, "”", `"`, "‘", "'", "’", "'")
)

// commandIn returns the first command in a line, and the rest of the line. isShellLine tells a command
// that has the line to itself from one in a sentence. isVerbatim says that the line is not prose.
func commandIn(line string, isVerbatim bool) (command, rest string, isShellLine bool) {
	if !strings.Contains(line, "llc") && !strings.Contains(line, "opt") && !strings.Contains(line, "clang") && !strings.Contains(line, "llvm-as") && !strings.Contains(line, "hipcc") {
		return "", "", false // Far quicker than the pattern.
	}
	line = typography.Replace(line)
	at := programCall.FindStringSubmatchIndex(line)
	if at == nil {
		return "", "", false
	}
	before, program, after := line[:at[2]], line[at[4]:at[5]], strings.TrimPrefix(line[at[5]:], `"`)
	isInString := strings.Count(strings.TrimSuffix(before, `"`), `"`)%2 == 1
	isShellLine = shellPrefix.MatchString(before) && !isInString
	for _, marks := range [][2]string{{"`", "`"}, {"<code>", "</code>"}, {"**", "**"}} {
		if end := strings.Index(after, marks[1]); end >= 0 && strings.Contains(before, marks[0]) {
			after, rest, isVerbatim = after[:end], after[end:], true
			break
		}
	}
	isVerbatim = isVerbatim || isShellLine && strings.TrimSpace(before) != ""
	after = strings.ReplaceAll(heredoc.ReplaceAllLiteralString(after, ""), "<source>", "-") // as Compiler Explorer names its input
	words := shellWord.FindAllString(after, -1)
	n := countArguments(words, isVerbatim)
	command = strings.Join(append([]string{program}, words[:n]...), " ")
	if !isVerbatim {
		command = strings.TrimRight(command, ".,:?!)")
	}
	return command, strings.Join(words[n:], " ") + rest, isShellLine
}

// countArguments returns how many of the words after a program's name are still part of the command.
func countArguments(words []string, isVerbatim bool) int {
	previous := ""
	for i, word := range words {
		mayBeValue := strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=") && !strings.HasPrefix(previous, "-O")
		flagFollows := i+1 < len(words) && strings.HasPrefix(words[i+1], "-")
		switch bare := strings.TrimRight(word, ".,:?!)"); {
		case word[0] == '(' || word[0] == '#' || word == "->" || word == "=>" || word == "//":
			return i
		case word[0] == '-', strings.ContainsAny(bare, "./%<>|&;$"), valuedFlag.MatchString(previous), strings.ContainsAny(previous[max(len(previous)-1, 0):], "|&;<>"):
		case mayBeValue && (isVerbatim || flagFollows && !slices.Contains([]string{"and", "or", "with", "vs"}, word) || strings.Trim(bare, "0123456789") == ""):
		default:
			return i
		}
		previous = word
		if !isVerbatim && strings.ContainsAny(word[len(word)-1:], ".,:?!)") {
			return i + 1
		}
	}
	return len(words)
}

var settingFlag = regexp.MustCompile(`(?:^|[^\w-])(--?(?:mtriple|march|mcpu|mattr|target|offload-arch)=[\w+,:.-]*\w[+-]?)`)

// findCommands returns the commands in the lines for which wanted is true, and the flags that choose a machine outside of any.
func findCommands(lines []string, wanted, isVerbatim func(i int) bool) (commands []Command, strayFlags []string) {
	const most = 64
	for i := 0; i < len(lines) && len(commands) < most; i++ {
		if !wanted(i) {
			continue
		}
		number, verbatim := i+1, isVerbatim(i)
		parts := []string{strings.TrimSpace(lines[i])}
		for i+1 < len(lines) {
			last, next := parts[len(parts)-1], strings.TrimSpace(commentMark.ReplaceAllLiteralString(lines[i+1], ""))
			if isWrapped := wanted(i+1) && wrappedFlag.MatchString(next); !isWrapped && !strings.HasSuffix(last, `\`) {
				break
			}
			parts[len(parts)-1], verbatim = strings.TrimSuffix(last, `\`), verbatim || strings.HasSuffix(last, `\`)
			parts, i = append(parts, next), i+1
		}
		line := strings.Join(parts, " ")
		for len(commands) < most {
			command, rest, _ := commandIn(line, verbatim)
			if command == "" {
				break
			}
			commands, line = append(commands, Command{number, strings.Clone(command), strings.Contains(line, "Program arguments:")}), rest
		}
		if strings.Contains(line, "=") && len(strayFlags) < 4 {
			for _, match := range settingFlag.FindAllStringSubmatch(typography.Replace(line), 4) {
				if !slices.Contains(strayFlags, match[1]) {
					strayFlags = append(strayFlags, strings.Clone(match[1]))
				}
			}
		}
	}
	return commands, strayFlags
}
