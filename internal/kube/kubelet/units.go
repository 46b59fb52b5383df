package kubelet

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/field"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkUnits checks the resources of a container, or of a pod as a whole.
func (p pod) checkUnits(holder *tree.Node) {
	for _, key := range []string{"requests", "limits"} {
		for _, name := range []string{"memory", "ephemeral-storage"} {
			checkBytes(p.Object, name, holder.Get("resources", key, name), p.log)
		}
	}
}

func checkClaimUnits(o *kube.Object, log *report.Log) {
	var claims []*tree.Node
	switch o.Kind {
	case "StatefulSet":
		claims = o.Defaulted.Get("spec", "volumeClaimTemplates").Elements()
	case "PersistentVolumeClaim":
		claims = []*tree.Node{o.Defaulted}
	}
	for _, claim := range claims {
		if size := claim.Get("spec", "resources", "requests", "storage"); strings.HasSuffix(size.Str(), "m") {
			checkBytes(o, "storage", size, log)
		}
	}
}

// checkBytes reports an amount so small that its unit must be a mistake. kubectl prints 1.2Gi as 1288490188800m, which is none.
func checkBytes(o *kube.Object, name string, amount *tree.Node, log *report.Log) {
	if !amount.IsScalar() || amount.Defaulted || strings.HasSuffix(amount.Text, "i") {
		return
	}
	q, err := resource.ParseQuantity(amount.Canonical())
	if err != nil || q.Sign() <= 0 || q.CmpInt64(100_000) >= 0 {
		return
	}
	number, isMilli := strings.CutSuffix(amount.Text, "m")
	switch {
	case isMilli:
		log.Warn(code.Units, amount.Pos, "%s: %s %s is in thousandths of a byte", field.Title(o.Defaulted), name, amount.Text).Hint("did you mean %sMi?", number)
	case strings.Trim(number, "0123456789.") == "":
		log.Warn(code.Units, amount.Pos, "%s: %s %s has no unit, so it is in bytes", field.Title(o.Defaulted), name, amount.Text).Hint("did you mean %sMi or %[1]sGi?", number)
	}
}
