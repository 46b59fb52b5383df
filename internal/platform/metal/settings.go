package metal

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

var k0sVersion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^v?\d+(\.\d+)?(?P<patch>\.\d+)?(-[0-9A-Za-z.-]+)?(?P<build>\+[0-9A-Za-z.-]+)?$`)
})

// checkK0s checks the k0s block.
func checkK0s(spec *tree.Node, log *report.Log) {
	checkK0sVersion(spec.Get("version"), log)
	parsed, err := utilversion.ParseGeneric(spec.Get("version").Str())
	if dynamic := spec.Get("dynamicConfig"); dynamic.True() && err == nil && parsed.LessThan(utilversion.MustParseGeneric("1.22.2")) {
		log.Error(code.K0sSetting, dynamic.Pos, "k0sctl takes dynamicConfig only from k0s 1.22.2 on").Hint("remove it, or name a newer version")
	}
	config := spec.Get("config")
	for _, f := range config.Entries() {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec"}, f.Key) {
			log.Warn(code.K0sSetting, f.Pos, "a k0s ClusterConfig has no field %s", f.Key).Hint("the settings of k0s go under config.spec")
		}
	}
	config.Walk(func(n *tree.Node) {
		if n.Plain && (n.Kind == tree.Int || n.Kind == tree.Float) && n.Canonical() != n.Text {
			log.Warn(code.K0sSetting, n.Pos, "%s is read as the number %s", n.Text, n.Canonical()).Hint("put it in quotes if it is text")
		}
	})
}

func checkK0sVersion(n *tree.Node, log *report.Log) {
	if n.Str() == "" {
		return
	}
	const hint = "write a release in full, such as v1.34.1+k0s.0"
	parts := k0sVersion().FindStringSubmatch(n.Text)
	if parts == nil {
		log.Error(code.Invalid, n.Pos, "%q is not a version of k0s", n.Text).Hint(hint)
		return
	}
	if parsed, err := utilversion.ParseGeneric(n.Text); err == nil && parsed.LessThan(utilversion.MajorMinor(0, 11)) {
		log.Error(code.Invalid, n.Pos, "k0sctl installs no k0s before 0.11").Hint(hint)
		return
	}
	patch := parts[k0sVersion().SubexpIndex("patch")]
	build := parts[k0sVersion().SubexpIndex("build")]
	if patch == "" || !strings.HasPrefix(build, "+k0s.") {
		log.Warn(code.K0sSetting, n.Pos, "k0s releases have three numbers and end in +k0s.N, so k0sctl may not find %s", n.Text).Hint(hint)
	}
}

// concealSecrets hides the credentials that a ClusterConfig can hold.
func concealSecrets(config *tree.Node, log *report.Log) {
	config.Walk(func(n *tree.Node) {
		for _, key := range []string{"password", "authPass", "dataSource"} {
			n.Get(key).Conceal(log)
		}
	})
}
