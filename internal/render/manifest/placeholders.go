package manifest

import (
	"regexp"
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// placeholder matches a variable of envsubst, Flux or clusterctl, such as ${DOMAIN} or ${REPLICAS:=2}.
var placeholder = regexp.MustCompile(`\$\{ *([A-Za-z_]\w*)[^}]*\}`)

// ExcusePlaceholders keeps a variable that is filled in later from being judged as the value.
func ExcusePlaceholders(object *tree.Node, log *report.Log) {
	excuse := func(text string, at tree.Pos) {
		if !strings.Contains(text, "${") {
			return
		}
		// Text of several words is a script, whose variables are its own.
		match := placeholder.FindStringSubmatch(text)
		if match != nil && !strings.ContainsAny(placeholder.ReplaceAllString(text, ""), " \n") {
			log.Excuse(at, "variable "+match[1], "it is not valid as it stands, so another tool must fill it in", "check the output once its variables are filled in")
		}
	}
	object.Walk(func(n *tree.Node) {
		excuse(n.Text, n.Pos)
		for _, f := range n.Fields {
			excuse(f.Key, f.Pos)
		}
	})
}
