package diff

import (
	"cmp"
	"slices"

	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// use is a reference to an object, without which its user stops working.
type use struct {
	user *item
	key  objectKey
	at   report.Pos
	// optional says that the user starts without it.
	optional bool
	// readOnce says that a ConfigMap or Secret is read only when a container starts. dataKey is the one key that is, or empty.
	readOnce bool
	dataKey  string
}

// userNames returns each user once.
func userNames(uses []use) []string {
	var names []string
	seen := map[string]bool{}
	for _, u := range uses {
		if name := u.user.String(); !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

type useFinder struct {
	user *item
	uses []use
}

// usesOf returns an object's references, but for those to its Namespace and its CRD.
func usesOf(i *item) []use {
	f := &useFinder{user: i}
	s := spec(i.Object)
	switch _, template := i.Pod(); {
	case template != nil:
		f.pod(template.Get("spec"))
		for _, claim := range s.Get("volumeClaimTemplates").Elements() {
			f.add("StorageClass", claim.Get("spec", "storageClassName"))
		}
	case i.is("Ingress"):
		f.ingress(s)
	case i.is("PersistentVolumeClaim"):
		f.add("PersistentVolume", s.Get("volumeName"))
	case i.is("RoleBinding", "ClusterRoleBinding"):
		f.add(i.Defaulted.Get("roleRef", "kind").Str(), i.Defaulted.Get("roleRef", "name"))
	case i.is("HorizontalPodAutoscaler"):
		f.add(s.Get("scaleTargetRef", "kind").Str(), s.Get("scaleTargetRef", "name"))
	case i.is("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"):
		for _, webhook := range i.Defaulted.Get("webhooks").Elements() {
			f.service(webhook.Get("clientConfig", "service"))
		}
	case i.is("APIService"):
		f.service(s.Get("service"))
	case i.is("CustomResourceDefinition"):
		f.service(s.Get("conversion", "webhook", "clientConfig", "service"))
	case i.key.group == "gateway.networking.k8s.io":
		f.route(s)
	}
	return f.uses
}

// add records a reference to a built-in kind, and returns it. For a name that is not known, it returns one that goes nowhere.
func (f *useFinder) add(kind string, name *tree.Node) *use {
	known := kinds.Preferred(kind)
	if known == nil || name.Str() == "" {
		return &use{}
	}
	key := objectKey{groupKind: groupKind{kinds.Group(known.APIVersion), kind}, name: name.Text}
	if known.Namespaced {
		key.namespace = f.user.Namespace
	}
	f.uses = append(f.uses, use{user: f.user, key: key, at: name.Pos})
	return &f.uses[len(f.uses)-1]
}

// data records a reference to a ConfigMap or a Secret. ref may be nil.
func (f *useFinder) data(kind string, ref *tree.Node, readOnce bool) {
	u := f.add(kind, cmp.Or(ref.Get("name"), ref.Get("secretName")))
	u.optional = ref.Get("optional").True() || ref.Get("optional").Is(tree.Unknown)
	u.readOnce = readOnce
	u.dataKey = ref.Get("key").Str()
}

func (f *useFinder) pod(pod *tree.Node) {
	// Kubernetes makes the account default anew.
	if account := pod.Get("serviceAccountName"); account.Str() != "default" {
		f.add("ServiceAccount", account)
	}
	f.add("PriorityClass", pod.Get("priorityClassName"))
	f.add("RuntimeClass", pod.Get("runtimeClassName"))
	bySubPath := map[string]bool{}
	for _, container := range slices.Concat(pod.Get("containers").Elements(), pod.Get("initContainers").Elements()) {
		for _, from := range container.Get("envFrom").Elements() {
			f.data("ConfigMap", from.Get("configMapRef"), true)
			f.data("Secret", from.Get("secretRef"), true)
		}
		for _, variable := range container.Get("env").Elements() {
			f.data("ConfigMap", variable.Get("valueFrom", "configMapKeyRef"), true)
			f.data("Secret", variable.Get("valueFrom", "secretKeyRef"), true)
		}
		for _, mount := range container.Get("volumeMounts").Elements() {
			if mount.Get("subPath").Str()+mount.Get("subPathExpr").Str() != "" {
				bySubPath[mount.Get("name").Str()] = true
			}
		}
	}
	for _, volume := range pod.Get("volumes").Elements() {
		readOnce := bySubPath[volume.Get("name").Str()]
		for _, source := range append([]*tree.Node{volume}, volume.Get("projected", "sources").Elements()...) {
			f.data("ConfigMap", source.Get("configMap"), readOnce)
			f.data("Secret", source.Get("secret"), readOnce)
		}
		f.add("PersistentVolumeClaim", volume.Get("persistentVolumeClaim", "claimName"))
	}
}

func (f *useFinder) ingress(ingress *tree.Node) {
	f.add("IngressClass", ingress.Get("ingressClassName"))
	f.add("Service", ingress.Get("defaultBackend", "service", "name"))
	for _, rule := range ingress.Get("rules").Elements() {
		for _, path := range rule.Get("http", "paths").Elements() {
			f.add("Service", path.Get("backend", "service", "name"))
		}
	}
	// cert-manager writes the Secret anew.
	if f.user.annotations().Get("cert-manager.io/cluster-issuer") == nil && f.user.annotations().Get("cert-manager.io/issuer") == nil {
		for _, tls := range ingress.Get("tls").Elements() {
			f.add("Secret", tls.Get("secretName"))
		}
	}
}

// service records a reference that may name another namespace. ref may be nil.
func (f *useFinder) service(ref *tree.Node) {
	u := f.add("Service", ref.Get("name"))
	u.key.namespace = cmp.Or(ref.Get("namespace").Str(), u.key.namespace)
}

func (f *useFinder) route(route *tree.Node) {
	for _, rule := range route.Get("rules").Elements() {
		for _, backend := range rule.Get("backendRefs").Elements() {
			if cmp.Or(backend.Get("kind").Str(), "Service") == "Service" {
				f.service(backend)
			}
		}
	}
}
