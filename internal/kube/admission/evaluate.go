package admission

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/admission"
	admissioncel "k8s.io/apiserver/pkg/admission/plugin/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// policy is a ValidatingAdmissionPolicy. It is compiled when the first request matches it.
type policy struct {
	*kube.Object
	spec     registration.ValidatingAdmissionPolicySpec
	compiled func() *compiledPolicy
}

type compiledPolicy struct{ conditions, validations []rule }

// rule is one match condition or validation, compiled by the API server's own code.
type rule struct {
	// source is the expression, with those of the variables that it reads.
	source    string
	evaluator admissioncel.ConditionEvaluator
	// message is the fixed one. dynamic is nil unless there is a messageExpression.
	message string
	dynamic admissioncel.ConditionEvaluator
	at      tree.Pos
}

// expression is CEL as the server's compiler takes it.
type expression struct {
	name, source string
	returns      *cel.Type
}

func (e expression) GetName() string          { return e.name }
func (e expression) GetExpression() string    { return e.source }
func (e expression) ReturnTypes() []*cel.Type { return []*cel.Type{e.returns} }

func newPolicy(o *kube.Object) *policy {
	p := &policy{Object: o}
	shape.Decode(o.Defaulted.Get("spec"), &p.spec)
	p.compiled = sync.OnceValue(p.compile)
	return p
}

func (p *policy) compile() *compiledPolicy {
	compiled := &compiledPolicy{}
	compiler, err := admissioncel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return compiled
	}
	options := admissioncel.OptionalVariableDeclarations{HasParams: p.spec.ParamKind != nil, HasAuthorizer: true}
	for _, v := range p.spec.Variables {
		compiler.CompileAndStoreVariable(expression{v.Name, v.Expression, cel.AnyType}, options, environment.StoredExpressions)
	}
	compile := func(source string, returns *cel.Type) admissioncel.ConditionEvaluator {
		return compiler.CompileCondition([]admissioncel.ExpressionAccessor{expression{source: source, returns: returns}}, options, environment.StoredExpressions)
	}
	read := func(n *tree.Node) rule {
		source := n.Get("expression").Str()
		r := rule{source: p.withVariables(source), evaluator: compile(source, cel.BoolType), at: n.At("expression")}
		r.message = cmp.Or(strings.TrimSpace(n.Get("message").Str()), "failed expression: "+strings.Join(strings.Fields(source), " "))
		if dynamic := n.Get("messageExpression").Str(); dynamic != "" {
			r.dynamic = compile(dynamic, cel.StringType)
		}
		return r
	}
	for _, n := range p.Defaulted.Get("spec", "matchConditions").Elements() {
		compiled.conditions = append(compiled.conditions, read(n))
	}
	for _, n := range p.Defaulted.Get("spec", "validations").Elements() {
		compiled.validations = append(compiled.validations, read(n))
	}
	return compiled
}

// withVariables appends the expressions of the variables that a source reads. A variable reads only earlier ones.
func (p *policy) withVariables(source string) string {
	for _, v := range slices.Backward(p.spec.Variables) {
		if strings.Contains(source, "variables") && mentions(source, v.Name) {
			source += "\n" + v.Expression
		}
	}
	return source
}

// failure is why a policy refuses a request.
type failure struct {
	expression, message string
	at                  tree.Pos
	// isError says that the expression gave no answer.
	isError bool
}

// evaluate returns the first rule that surely refuses a request. param and namespace may be nil.
func (p *policy) evaluate(r, param *request, namespace *corev1.Namespace) (failure, bool) {
	run := evaluation{r, param, namespace}
	failsClosed := p.spec.FailurePolicy == nil || *p.spec.FailurePolicy == registration.Fail
	// Without its CRD, a custom resource may lack a default that the expression reads.
	failsClosed = failsClosed && !r.lacksDefaults && (param == nil || !param.lacksDefaults)
	var broken *failure
	for _, condition := range p.compiled().conditions {
		if !run.settles(condition) {
			return failure{}, false
		}
		holds, err := run.value(condition.evaluator)
		if err != nil {
			broken = cmp.Or(broken, run.errorOf(condition, err))
		} else if holds != types.True {
			return failure{}, false
		}
	}
	if broken != nil {
		return *broken, failsClosed
	}
	for _, validation := range p.compiled().validations {
		if !run.settles(validation) {
			continue
		}
		holds, err := run.value(validation.evaluator)
		switch {
		case err != nil && failsClosed:
			return *run.errorOf(validation, err), true
		case err == nil && holds != types.True:
			return failure{expression: validation.source, message: run.messageOf(validation), at: validation.at}, true
		}
	}
	return failure{}, false
}

// evaluation is the input of a policy's expressions.
type evaluation struct {
	*request
	param     *request
	namespace *corev1.Namespace
}

// settles reports whether the files hold all that a rule reads.
func (e evaluation) settles(r rule) bool {
	reads := func(word string) bool { return mentions(r.source, word) }
	if len(r.evaluator.CompilationErrors()) > 0 || reads("authorizer") || reads("userInfo") || reads("dryRun") || reads("options") {
		return false
	}
	if reads("namespaceObject") && e.namespace == nil && e.GetNamespace() != "" {
		return false
	}
	return !slices.ContainsFunc(e.content().unsettled, reads)
}

func (e evaluation) value(evaluator admissioncel.ConditionEvaluator) (ref.Val, error) {
	attributes := &admission.VersionedAttributes{Attributes: e.Attributes, VersionedKind: e.GetKind(), VersionedObject: admission.NewLazyObject(e.content().object)}
	var bindings admissioncel.OptionalVariableBindings
	if e.param != nil {
		bindings.VersionedParams = e.param.content().object
	}
	review := admissioncel.CreateAdmissionRequest(e.Attributes, metav1.GroupVersionResource(e.GetResource()), metav1.GroupVersionKind(e.GetKind()))
	namespace := admissioncel.CreateNamespaceObject(e.namespace)
	results, _, err := evaluator.ForInput(context.Background(), attributes, review, bindings, namespace, celconfig.RuntimeCELCostBudget)
	if err != nil {
		return nil, err
	}
	return results[0].EvalResult, results[0].Error
}

// isSecret reports whether computed text may quote a Secret.
func (e evaluation) isSecret() bool {
	return e.of.Kind == "Secret" || e.param != nil && e.param.of.Kind == "Secret"
}

func (e evaluation) errorOf(r rule, err error) *failure {
	message := "its expression fails"
	if _, cause, found := strings.Cut(err.Error(), "' resulted in error: "); found && !e.isSecret() {
		message = fmt.Sprintf("its expression fails with %q", cause)
	}
	return &failure{expression: r.source, message: message, at: r.at, isError: true}
}

func (e evaluation) messageOf(r rule) string {
	if r.dynamic == nil || e.isSecret() {
		return r.message
	}
	value, err := e.value(r.dynamic)
	if err != nil {
		return r.message
	}
	text, _ := value.Value().(string)
	text = strings.TrimSpace(text)
	if text == "" || strings.Contains(text, "\n") || len(text) > celconfig.MaxEvaluatedMessageExpressionSizeBytes {
		return r.message
	}
	return text
}

// mentions reports whether a word stands in an expression, and not as a part of a longer name.
func mentions(source, word string) bool {
	for rest := source; word != ""; {
		before, after, found := strings.Cut(rest, word)
		if !found {
			break
		}
		if (before == "" || !isNameByte(before[len(before)-1])) && (after == "" || !isNameByte(after[0])) {
			return true
		}
		rest = after
	}
	return false
}

func isNameByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}
