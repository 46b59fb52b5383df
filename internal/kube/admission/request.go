package admission

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// request is the creation of an object, or of a workload's pod, as a policy sees it.
type request struct {
	admission.Attributes
	of *kube.Object
	// subject names it in a message.
	subject string
	// written is the object or the pod template, and labels its labels.
	written, labels *tree.Node
	// lacksDefaults marks a custom resource whose CRD is not among the objects.
	lacksDefaults bool
	content       func() content
}

// content is the object of a request.
type content struct {
	object *unstructured.Unstructured
	// unsettled are the fields whose values the files do not give. A rule that names one is not run.
	unsettled []string
}

// requestsFor returns the request that creates an object, and then the one that creates a pod of it.
func (c *checker) requestsFor(o *kube.Object) []*request {
	var requests []*request
	if o.Kind != "Pod" {
		requests = append(requests, c.requestFor(o))
	}
	if pod := c.Pods.Pod(o); pod != nil {
		name := ""
		if o.Kind == "Pod" {
			name = o.Name
		}
		r := newRequest(o, corev1.SchemeGroupVersion.WithKind("Pod"), "pods", o.Namespace, name)
		r.subject = podsOf(o)
		r.written = pod.Template
		r.labels = pod.Template.Get("metadata", "labels")
		r.content = sync.OnceValue(func() content { return podContent(o, pod) })
		requests = append(requests, r)
	}
	return requests
}

func newRequest(o *kube.Object, kind schema.GroupVersionKind, resource, namespace, name string) *request {
	of := kind.GroupVersion().WithResource(resource)
	attributes := admission.NewAttributesRecord(nil, nil, kind, namespace, name, of, "", admission.Create, &metav1.CreateOptions{}, false, &user.DefaultInfo{})
	return &request{Attributes: attributes, of: o}
}

func (c *checker) requestFor(o *kube.Object) *request {
	namespace := c.namespaceOf(o)
	if o.Kind == "Namespace" {
		namespace = o.Name
	}
	r := newRequest(o, schema.FromAPIVersionAndKind(o.APIVersion, o.Kind), c.resourceOf(o), namespace, o.Name)
	r.subject = title(o)
	r.written = o.Defaulted
	r.labels = o.Defaulted.Get("metadata", "labels")
	r.lacksDefaults = o.Typed == nil && c.schemaOf(o) == nil
	r.content = sync.OnceValue(func() content {
		found := content{object: c.objectOf(o), unsettled: slices.Concat(unknownFields(o.Defaulted, o.Typed == nil), setByServer(o))}
		found.object.SetNamespace(c.namespaceOf(o))
		return found
	})
	return r
}

// namespaceOf is o.Namespace, but is also empty for a custom kind that has none.
func (c *checker) namespaceOf(o *kube.Object) string {
	if crd := c.crds[groupKindOf(o)]; crd != nil && crd.Defaulted.Get("spec", "scope").Str() == "Cluster" {
		return ""
	}
	return o.Namespace
}

// schemaOf returns that of a custom resource, or nil.
func (c *checker) schemaOf(o *kube.Object) *tree.Node {
	crd := c.crds[groupKindOf(o)]
	if crd == nil {
		return nil
	}
	for _, version := range crd.Defaulted.Get("spec", "versions").Elements() {
		if strings.HasSuffix(o.APIVersion, "/"+version.Get("name").Str()) {
			return version.Get("schema", "openAPIV3Schema")
		}
	}
	return nil
}

func (c *checker) objectOf(o *kube.Object) *unstructured.Unstructured {
	if secret, ok := o.Typed.(*corev1.Secret); ok {
		return unstructuredOf(withStringsAsData(secret))
	}
	if o.Typed != nil && o.Kind != "CustomResourceDefinition" {
		return unstructuredOf(o.Typed)
	}
	fields, _ := withDefaults(o.Defaulted, c.schemaOf(o)).Value().(map[string]any)
	return &unstructured.Unstructured{Object: fields}
}

func unstructuredOf(typed any) *unstructured.Unstructured {
	// It fails only for a type that JSON cannot hold, and these are the API's own.
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	return &unstructured.Unstructured{Object: fields}
}

func withStringsAsData(secret *corev1.Secret) *corev1.Secret {
	merged := secret.DeepCopy()
	if merged.Data == nil {
		merged.Data = map[string][]byte{}
	}
	for key, text := range merged.StringData {
		merged.Data[key] = []byte(text)
	}
	merged.StringData = nil
	return merged
}

// withDefaults returns a custom resource with the defaults of its schema, which may be nil.
func withDefaults(n, schema *tree.Node) *tree.Node {
	if schema == nil {
		return n
	}
	if n.Is(tree.Map) {
		n = n.Copy()
		for _, property := range schema.Get("properties").Entries() {
			if !n.Get(property.Key).IsSet() {
				n.Set(property.Key, property.Value.Get("default"))
			}
		}
	}
	return n.Rewrite(func(key string, child *tree.Node) *tree.Node {
		return withDefaults(child, cmp.Or(schema.Get("items"), schema.Get("properties", key), schema.Get("additionalProperties")))
	})
}

// unknownFields returns the keys that hold an unknown value. For an entry of a map with free-form keys, that includes the map's.
func unknownFields(root *tree.Node, anyMap bool) []string {
	freeForm := strings.Fields("labels annotations data stringData binaryData requests limits nodeSelector matchLabels selector parameters hard")
	var keys []string
	root.Walk(func(n *tree.Node) {
		for _, f := range n.Entries() {
			isUnknown := func(child *tree.Node) bool { return child.Is(tree.Unknown) }
			holdsUnknown := slices.ContainsFunc(f.Value.Entries(), func(entry tree.Field) bool { return isUnknown(entry.Value) })
			if isUnknown(f.Value) || slices.ContainsFunc(f.Value.Elements(), isUnknown) || holdsUnknown && (anyMap || slices.Contains(freeForm, f.Key)) {
				keys = append(keys, f.Key)
			}
		}
	})
	if slices.Contains(keys, "stringData") {
		keys = append(keys, "data")
	}
	return keys
}

// setByServer returns the fields that the server, or a plugin that runs before policies, may fill in.
func setByServer(o *kube.Object) []string {
	fields := []string{"uid", "creationTimestamp", "generation", "managedFields", "resourceVersion", "status", "finalizers"}
	unlessWritten := func(keys ...string) {
		for _, key := range keys {
			if !o.Node.Get("spec", key).IsSet() {
				fields = append(fields, key)
			}
		}
	}
	if o.Name == "" {
		fields = append(fields, "name")
	}
	switch o.Kind {
	case "Service":
		fields = append(fields, "clusterIPs", "nodePort")
		unlessWritten("clusterIP", "ipFamilies", "ipFamilyPolicy", "healthCheckNodePort")
	case "PersistentVolumeClaim":
		unlessWritten("storageClassName")
	case "Ingress":
		unlessWritten("ingressClassName")
	case "Job":
		fields = append(fields, "selector", "job-name", "controller-uid")
		if o.Node.Get("metadata", "labels") == nil || o.Node.Get("spec", "template", "metadata", "labels") == nil {
			fields = append(fields, "labels")
		}
	}
	return fields
}

// doubts reports whether what an expression misses may be added by the tool that installs the object, or by its CRD.
func (r *request) doubts(expression string) bool {
	added := []string{"app.kubernetes.io/managed-by", "app.kubernetes.io/instance", "meta.helm.sh", "toolkit.fluxcd.io", "argocd.argoproj.io"}
	isAdded := slices.ContainsFunc(added, func(key string) bool { return strings.Contains(expression, key) })
	return isAdded || r.lacksDefaults && mentions(expression, "has") && mentions(expression, "spec")
}

// posOf returns the deepest field of the object that an expression reads, or else the object's name.
func (r *request) posOf(expression string) tree.Pos {
	at := namePos(r.of)
	deepest := 1
	_, reads, _ := strings.Cut(expression, "object.")
	for read := range strings.SplitSeq(reads, "object.") {
		n := r.written
		depth := 0
		for key := range strings.SplitSeq(strings.ReplaceAll(read, "?", ""), ".") {
			end := strings.IndexFunc(key, func(r rune) bool { return r > unicode.MaxASCII || !isNameByte(byte(r)) })
			if end >= 0 {
				key = key[:end]
			}
			n = n.Get(key)
			if n == nil || n.Defaulted {
				break
			}
			depth++
			if depth > deepest {
				deepest = depth
				at = n.Pos
			}
			if end >= 0 {
				break
			}
		}
	}
	return at
}
