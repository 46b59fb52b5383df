package parse

import (
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// reportHelmSyntax reports an action. Slipway's tags cannot stand in a file that is read as kubectl does.
func reportHelmSyntax(log *report.Log, at tree.Pos, action string, asKubectl bool) {
	hint := HelmHint(action)
	if asKubectl {
		hint = "if the file is a template, check its output instead; if this is text, put it in quotes"
	}
	log.Error(code.Syntax, at, "{{ }} is Helm's template syntax, which is not valid YAML").Hint("%s", hint)
}

// HelmHint says what to write in place of a Helm action.
func HelmHint(action string) string {
	word, _, _ := strings.Cut(strings.TrimLeft(action, "{- "), " ")
	switch word {
	case ".Release.Name":
		return "write !value release.name"
	case ".Release.Namespace":
		return "write !value release.namespace"
	case "if", "with", "else", "end":
		return "write !if {when: CONDITION, then: ...} on the field, list item or document"
	case "range":
		return "write !each {in: PATH, do: ...} as a list item or document"
	}
	_, path, found := strings.Cut(action, ".Values.")
	if end := strings.IndexAny(path, " }|)"); end >= 0 {
		path = path[:end]
	}
	if !found || path == "" {
		return "in a Slipway chart, write !value, !format, !if or !each; for literal text, use quotes"
	}
	return "write !value " + path + ", or !format \"...${" + path + "}...\" inside a string"
}
