// Package kube gives the Kubernetes API server's verdict on an object, offline.
//
// Read checks an object's shape, adds the server's defaults and applies the
// rules that every version of Kubernetes shares. CheckServed then adds the
// verdict of one version.
package kube

import (
	"cmp"
	"reflect"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/kube/defaults"
	"github.com/slipway/slipway/internal/kube/field"
	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/kube/served"
	"github.com/slipway/slipway/internal/kube/validate"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Object is one Kubernetes object, as it would be sent to a cluster.
type Object struct {
	// Node is the object as it was written.
	Node *tree.Node
	// Defaulted is the object as the server holds it before it validates: with the
	// defaults of a built-in kind, and with Unknown for what has the wrong shape.
	Defaulted *tree.Node
	// Name is empty where it is unknown, or left to generateName.
	APIVersion, Kind, Name string
	// Namespace is the object's own, or else the default that Read was given.
	// It is empty for a built-in kind that has none.
	Namespace string
	// Typed is a *appsv1.Deployment or the like, decoded from Defaulted,
	// with zero for what is unknown or wrong. A CRD lacks its schemas.
	// It is nil for a custom resource, and for an API version that Slipway has no type for.
	Typed any
	// Custom says that only a CRD can define the kind.
	Custom bool
	// Incomplete says that part of the object has an error, or could not be read.
	Incomplete bool
	// NamespaceUnknown says that it names a namespace which is not known.
	NamespaceUnknown bool

	// checked is Node with what has the wrong shape made unknown.
	checked *tree.Node
	// api and pending are the checks that CheckServed runs. Most objects have none.
	api     apiCheck
	pending []field.Pending
}

// Read checks one object for shape and by the server's rules. It never returns nil.
func Read(n *tree.Node, namespace string, log *report.Log) *Object {
	log = log.Part()
	ConcealSecrets(n, log)
	o := &Object{
		Node: n, checked: n, Defaulted: n,
		APIVersion: n.Get("apiVersion").Str(),
		Kind:       n.Get("kind").Str(),
		Name:       n.Get("metadata", "name").Str(),
		Namespace:  cmp.Or(n.Get("metadata", "namespace").Str(), namespace),
	}
	if CheckKind(n, log) {
		o.read(log)
	} else {
		o.Incomplete = true
	}
	o.NamespaceUnknown = o.Defaulted.Get("metadata", "namespace").Is(tree.Unknown)
	return o
}

func (o *Object) read(log *report.Log) {
	o.api = checkAPI(o.Node, o.APIVersion, o.Kind)
	if kind := kinds.Lookup(o.APIVersion, o.Kind); kind != nil {
		o.readBuiltin(kind, log)
	} else {
		o.readOther(log)
	}
	o.Incomplete = o.Incomplete || log.Failed()
}

func (o *Object) readBuiltin(kind *kinds.Kind, log *report.Log) {
	if !kind.Namespaced {
		o.Namespace = ""
	}
	o.checkShape(kind, log)
	o.Defaulted = defaults.Apply(o.checked, kind)
	o.Typed = reflect.New(kind.GoType).Interface()
	shape.Decode(o.withoutSchemas(), o.Typed)

	root := o.Root(log)
	validate.Builtin(kind, root)
	o.pending = append(o.pending, root.Object.Pending...)
	// The table of fields is that of the stable version.
	if strings.Contains(kind.APIVersion, "beta") {
		return
	}
	if uses := findVersionedFields(nil, o.checked, kind.Struct()); len(uses) > 0 {
		o.pending = append(o.pending, func(target version.Target, log *report.Log) {
			checkVersionedFields(o.checked, uses, target, log)
		})
	}
}

// checkShape sets o.checked. It leaves the fields that another version may have for CheckServed to report.
func (o *Object) checkShape(kind *kinds.Kind, log *report.Log) {
	var unlisted unlistedFields
	known := o.Node
	// A CRD that is only there to check others never meets a version.
	if o.Kind != "CustomResourceDefinition" {
		known = unlisted.remove(o.Node, kind.Struct(), append(make([]string, 0, 16), o.Kind))
	}
	if len(unlisted) > 0 {
		o.Incomplete = true
		o.pending = append(o.pending, unlisted.check)
	}
	checker := shape.Checker{Log: log, Kube: true, Missing: ExplainField}
	o.checked = checker.Check(known, kind.Struct().Shape, o.Kind)
}

// readOther checks the metadata of a kind that has no Go type here.
func (o *Object) readOther(log *report.Log) {
	_, listed := served.Kind(o.APIVersion, o.Kind)
	builtin := listed || isBuiltinGroup(kinds.Group(o.APIVersion))
	o.Custom = !builtin
	// An old Deployment, say, is one that other objects may refer to, but it cannot be read.
	o.Incomplete = o.api != nil && !listed

	checker := shape.Checker{Log: log, Kube: true, Missing: ExplainField}
	o.checked = checker.Check(o.Node, kinds.Shape(o.APIVersion, o.Kind), o.Kind)
	o.Defaulted = o.checked
	validate.Metadata(o.Root(log))
}

// withoutSchemas returns the object to decode. The schemas of a CRD can take
// megabytes, and are decoded only for the kinds in use.
func (o *Object) withoutSchemas() *tree.Node {
	spec := o.Defaulted.Get("spec")
	if o.Kind != "CustomResourceDefinition" || spec.Get("versions") == nil {
		return o.Defaulted
	}
	versions := spec.Get("versions").Rewrite(func(_ string, version *tree.Node) *tree.Node { return version.Without("schema") })
	return o.Defaulted.Copy().Set("spec", spec.Copy().Set("versions", versions))
}

// Root returns the whole object, for a rule to read.
func (o *Object) Root(log *report.Log) field.Value {
	return field.Root(field.Trees{Written: o.Node, Checked: o.checked, Defaulted: o.Defaulted}, log)
}

// Pod returns the pod template of a Pod or a workload, and the node that holds
// its metadata and spec. For any other kind both are nil.
func (o *Object) Pod() (*corev1.PodTemplateSpec, *tree.Node) {
	var template *corev1.PodTemplateSpec
	path := []string{"spec", "template"}
	switch t := o.Typed.(type) {
	case *corev1.Pod:
		template = &corev1.PodTemplateSpec{ObjectMeta: t.ObjectMeta, Spec: t.Spec}
		path = nil
	case *corev1.ReplicationController:
		template = t.Spec.Template
	case *appsv1.Deployment:
		template = &t.Spec.Template
	case *appsv1.StatefulSet:
		template = &t.Spec.Template
	case *appsv1.DaemonSet:
		template = &t.Spec.Template
	case *appsv1.ReplicaSet:
		template = &t.Spec.Template
	case *batchv1.Job:
		template = &t.Spec.Template
	case *batchv1.CronJob:
		template = &t.Spec.JobTemplate.Spec.Template
		path = []string{"spec", "jobTemplate", "spec", "template"}
	}
	if template == nil {
		return nil, nil
	}
	node := o.Defaulted.Get(path...)
	if !node.Is(tree.Map) {
		return nil, nil
	}
	return template, node
}

// ConcealSecrets keeps the values of a Secret out of diagnostics. It also covers
// them under a misspelt key, and in the copy that kubectl apply leaves in an annotation.
func ConcealSecrets(n *tree.Node, log *report.Log) {
	if n.Get("kind").Str() != "Secret" {
		return
	}
	for _, f := range n.Entries() {
		switch f.Key {
		case "apiVersion", "kind", "type", "immutable":
		case "metadata":
			f.Value.Get("annotations", corev1.LastAppliedConfigAnnotation).Conceal(log)
			f.Value.Get("data").Conceal(log)
			f.Value.Get("stringData").Conceal(log)
		default:
			f.Value.Conceal(log)
		}
	}
}

// Shape returns the type of a built-in kind, or one that knows only the metadata of any other.
func Shape(apiVersion, kind string) *shape.Type { return kinds.Shape(apiVersion, kind) }

// KindOf returns the apiVersion and kind of a built-in kind's Go type, and "" for any other type.
func KindOf(goType reflect.Type) (apiVersion, kind string) {
	for _, k := range kinds.All() {
		if k.GoType == goType {
			return k.APIVersion, k.Name
		}
	}
	return "", ""
}
