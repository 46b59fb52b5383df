package awsrules

import (
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/slipway/slipway/internal/syntax/tree"
)

const tagPrefix = "tagSpecification"

// checkTags checks the tags of a class. The driver refuses a wrong one, unless it runs with --warn-on-invalid-tag.
func checkTags(s settings) {
	for _, f := range s.node.Entries() {
		if !strings.HasPrefix(f.Key, tagPrefix) || !f.Value.Is(tree.String) {
			continue
		}
		key, value, isPair := strings.Cut(f.Value.Text, "=")
		switch {
		case !isPair || key == "":
			s.fail(f.Key, "%s takes key=value, not %q", f.Key, f.Value.Text)
		case key == "CSIVolumeName" || strings.HasPrefix(key, "kubernetes.io") || strings.HasPrefix(key, EBS+"/"):
			s.fail(f.Key, "the EBS driver keeps the tag %s for itself", key)
		default:
			if fault := templateFault(value); fault != "" {
				s.fail(f.Key, "the template in %s fails: %s", f.Key, fault).
					Hint("it has .PVCName, .PVCNamespace and .PVName, and the functions contains, toUpper, toLower, substring, field, index and lastIndex")
			}
		}
	}
}

// templateFault parses the value of a tag as the driver does, and never runs it.
func templateFault(text string) string {
	functions := template.FuncMap{}
	for _, name := range strings.Fields("contains toUpper toLower substring field index lastIndex") {
		functions[name] = strings.ToLower
	}
	parsed, err := template.New("").Funcs(functions).Parse(text)
	if err != nil {
		_, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "template: :"), ": ")
		return cause
	}
	if parsed.Tree == nil {
		return ""
	}
	for _, node := range parsed.Root.Nodes {
		action, isAction := node.(*parse.ActionNode)
		if !isAction {
			continue
		}
		for _, command := range action.Pipe.Cmds {
			for _, argument := range command.Args {
				field, isField := argument.(*parse.FieldNode)
				if isField && !slices.Contains([]string{"PVCName", "PVCNamespace", "PVName"}, field.Ident[0]) {
					return "there is no field " + field.Ident[0]
				}
			}
		}
	}
	return ""
}
