package reduce

import (
	"context"
	"path"
	"regexp"
	"strings"
)

// tidy takes away what llvm-reduce always writes, and what tells of the user's machine. Each step is checked by a compile.
func (r *reduction) tidy(ctx context.Context) error {
	steps := []func(string) string{withoutComments, withoutFileName, withPlainIntrinsics, withoutDataLayout, WithoutPaths}
	if r.IsMIR {
		steps = []func(string) string{withoutFileName, WithoutPaths}
	}
	all := r.Text
	for _, step := range steps {
		all = step(all)
	}
	if isKept, err := r.offer(ctx, all); isKept || err != nil {
		return err
	}
	for _, step := range steps {
		if _, err := r.offer(ctx, step(r.Text)); err != nil {
			return err
		}
	}
	return nil
}

var (
	commentLine  = regexp.MustCompile(`(?m)^[ \t]*;.*\n`)
	predecessors = regexp.MustCompile(`(?m): +; (?:preds = .*|No predecessors!)$`)
	fileName     = regexp.MustCompile(`(?m)^ *(?:source_filename = |; ModuleID = ).*\n`)
	blankLines   = regexp.MustCompile(`\n{3,}`)
)

func squeezed(text string) string {
	return strings.Trim(blankLines.ReplaceAllLiteralString(text, "\n\n"), "\n") + "\n"
}

func withoutComments(text string) string {
	return squeezed(predecessors.ReplaceAllLiteralString(commentLine.ReplaceAllLiteralString(text, ""), ":"))
}

func withoutFileName(text string) string { return squeezed(fileName.ReplaceAllLiteralString(text, "")) }

func withoutDataLayout(text string) string {
	return squeezed(dataLayout.ReplaceAllLiteralString(text, ""))
}

var (
	intrinsicDeclaration = regexp.MustCompile(`(?m)^declare .*@llvm\..*`)
	impliedAttribute     = regexp.MustCompile(` (?:#\d+|(?:captures|range|nofpclass|initializes)\([^)]*\)|(?:align \d+|noundef|nonnull|noalias|nocapture|read(?:only|none)|writeonly)\b)`)
	attributeGroup       = regexp.MustCompile(`(?m)^attributes (#\d+) = \{(.*)\}\n`)
)

// withPlainIntrinsics drops the attributes that LLVM gives each intrinsic anyway. An older LLVM may not know them.
func withPlainIntrinsics(text string) string {
	return withoutIdleGroups(intrinsicDeclaration.ReplaceAllStringFunc(text, func(line string) string {
		return impliedAttribute.ReplaceAllLiteralString(line, "")
	}))
}

// withoutIdleGroups drops the attribute groups that are empty or unused.
func withoutIdleGroups(text string) string {
	for _, group := range attributeGroup.FindAllStringSubmatch(text, -1) {
		rest, use := strings.Replace(text, group[0], "", 1), regexp.MustCompile(" "+group[1]+`\b`)
		if strings.TrimSpace(group[2]) == "" || !use.MatchString(rest) {
			text = use.ReplaceAllLiteralString(rest, "")
		}
	}
	return squeezed(text)
}

// withAttribute gives "key"="old" another value, or with "", drops it.
func withAttribute(text, key, old, value string) string {
	spell := func(value string) string { return ` "` + key + `"="` + value + `"` }
	if value == "" {
		return withoutIdleGroups(strings.ReplaceAll(text, spell(old), ""))
	}
	return strings.ReplaceAll(text, spell(old), spell(value))
}

var (
	debugFile      = regexp.MustCompile(`\b(filename|directory|sysroot|splitDebugFilename|includePath): "[^"]*"`)
	quoted         = regexp.MustCompile(`c?"[^"\n]*"`)
	absolutePath   = regexp.MustCompile(`(?m)(^|[\s"'(=]|\\0[0A]|-[IL])(?:/[^\s/"\\]+)+/`)
	quotedFolder   = regexp.MustCompile(`^(c?")(?:/[^/"\\]+)+/`)
	windowsFolders = regexp.MustCompile(`^.*(?:\\\\|\\5C)`)
)

// WithoutPaths leaves only the base name of each file that IR or a message names. A string constant keeps its length.
func WithoutPaths(text string) string {
	text = debugFile.ReplaceAllStringFunc(text, func(field string) string {
		key, value, _ := strings.Cut(strings.TrimSuffix(field, `"`), `: "`)
		if key != "filename" || value == "" {
			return key + `: ""`
		}
		return key + `: "` + path.Base(windowsFolders.ReplaceAllLiteralString(value, "")) + `"`
	})
	hide := func(folder *regexp.Regexp, text string, keepsLength bool) string {
		return folder.ReplaceAllStringFunc(text, func(found string) string {
			before := folder.FindStringSubmatch(found)[1]
			if keepsLength {
				return before + strings.Repeat("_", len(found)-len(before))
			}
			return before
		})
	}
	text = quoted.ReplaceAllStringFunc(text, func(literal string) string { // In quotes, a folder's name may have spaces.
		isConstant := literal[0] == 'c'
		return hide(absolutePath, hide(quotedFolder, literal, isConstant), isConstant)
	})
	return hide(absolutePath, text, false)
}
