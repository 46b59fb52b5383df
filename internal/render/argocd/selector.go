package argocd

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkSelector reports whether Argo CD takes a generator's label selector, which may be absent. The CRD lets any operator through.
func (s *set) checkSelector(selector *tree.Node) bool {
	log := s.Log.Part()
	for _, expression := range selector.Get("matchExpressions").Elements() {
		operator := expression.Get("operator")
		if operator == nil || !apply.IsKnown(operator) || expression.HasUnknown() {
			continue
		}
		hasValues := len(expression.Get("values").Elements()) > 0
		switch metav1.LabelSelectorOperator(operator.Str()) {
		case metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn:
			if !hasValues {
				log.Error(code.ArgoTemplate, operator.Pos, "the operator %s needs values", operator.Text)
			}
		case metav1.LabelSelectorOpExists, metav1.LabelSelectorOpDoesNotExist:
			if hasValues {
				log.Error(code.ArgoTemplate, operator.Pos, "the operator %s takes no values", operator.Text).Hint("to compare with values, use In or NotIn")
			}
		default:
			operators := []string{"In", "NotIn", "Exists", "DoesNotExist"}
			log.Error(code.ArgoTemplate, operator.Pos, "a selector has no operator %q", operator.Str()).
				Hint("it takes %s", display.Or(operators)).Hint("%s", suggest.Hint(operator.Str(), operators))
		}
	}
	return !log.Failed()
}

// selects reports whether a label selector, which may be absent, takes a map of strings. An unknown value may be any.
func selects(selector, labels *tree.Node) bool {
	isUnknown := func(key string) bool {
		return !apply.IsKnown(labels.Get(key)) || strings.HasPrefix(key, "metadata.") && labels.Get("metadata").Is(tree.Unknown)
	}
	for _, f := range selector.Get("matchLabels").Entries() {
		if !isUnknown(f.Key) && (labels.Get(f.Key) == nil || labels.Get(f.Key).Str() != f.Value.Str()) {
			return false
		}
	}
	for _, expression := range selector.Get("matchExpressions").Elements() {
		key := expression.Get("key").Str()
		value := labels.Get(key)
		isListed := value != nil && slices.ContainsFunc(expression.Get("values").Elements(), func(n *tree.Node) bool { return n.Str() == value.Str() })
		holds := map[metav1.LabelSelectorOperator]bool{
			metav1.LabelSelectorOpIn:           isListed,
			metav1.LabelSelectorOpNotIn:        !isListed,
			metav1.LabelSelectorOpExists:       value != nil,
			metav1.LabelSelectorOpDoesNotExist: value == nil,
		}
		if !isUnknown(key) && !holds[metav1.LabelSelectorOperator(expression.Get("operator").Str())] {
			return false
		}
	}
	return true
}
