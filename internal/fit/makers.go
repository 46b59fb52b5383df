package fit

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// makers is what the objects show of others that a controller or a Job makes while the cluster runs.
type makers struct {
	*index
	// made holds those that are surely made. One with no namespace may be made in any.
	made map[objectKey]bool
	// sources holds the object that each of those is made for.
	sources map[objectKey][]member
	// bindings holds the RoleBindings and ClusterRoleBindings of each subject.
	bindings map[objectKey][]member
	// roles holds those that a binding names.
	roles map[objectKey]bool
	// operated holds the namespaces with a custom resource whose operator may make anything there.
	// stems holds the names of those resources, and words all the text in them, under the kind "".
	operated     map[string]bool
	stems, words map[objectKey]bool
	// rights holds what the pods of each release may create, by resource and namespace. No namespace stands for all.
	rights map[right]bool
}

type right struct {
	release             *Release
	resource, namespace string
}

func (x *index) findMakers() *makers {
	k := &makers{index: x, made: map[objectKey]bool{}, operated: map[string]bool{}, stems: map[objectKey]bool{}, words: map[objectKey]bool{}, rights: map[right]bool{}}
	k.sources = map[objectKey][]member{}
	k.roles = map[objectKey]bool{}
	k.bindings = map[objectKey][]member{}
	for _, m := range x.all {
		if !k.addKnown(m) && m.Custom && !isPassive(m) {
			k.addOperated(m)
		}
	}
	k.addRights()
	return k
}

// addKnown records what an object is known to make, and returns whether that is all it makes.
func (k *makers) addKnown(m member) bool {
	spec := m.spec()
	secret := func(namespace string, name *tree.Node) {
		key := objectKey{"Secret", namespace, cmp.Or(name.Str(), m.Name)}
		if !slices.Contains(k.sources[key], m) {
			k.sources[key] = append(k.sources[key], m)
		}
		k.made[key] = true
	}
	switch m.Kind {
	case "Certificate":
		secret(m.Namespace, spec.Get("secretName"))
		k.addCopies("Secret", spec.Get("secretName").Str(), spec.Get("secretTemplate", "annotations"))
	case "ExternalSecret":
		secret(m.Namespace, spec.Get("target", "name"))
		k.addCopies("Secret", cmp.Or(spec.Get("target", "name").Str(), m.Name), spec.Get("target", "template", "metadata", "annotations"))
	case "ClusterExternalSecret":
		secret("", cmp.Or(spec.Get("externalSecretSpec", "target", "name"), spec.Get("externalSecretName")))
	case "SealedSecret":
		secret(m.Namespace, nil)
		secret(m.Namespace, spec.Get("template", "metadata", "name"))
		k.addCopies("Secret", m.Name, spec.Get("template", "metadata", "annotations"))
	case "SecretProviderClass":
		for _, object := range spec.Get("secretObjects").Elements() {
			secret(m.Namespace, object.Get("secretName"))
		}
	case "VaultStaticSecret", "VaultDynamicSecret", "VaultPKISecret":
		secret(m.Namespace, spec.Get("destination", "name"))
	case "Bundle", "ClusterSecret":
		secret("", nil)
		k.made[objectKey{"ConfigMap", "", m.Name}] = true
	case "Secret", "ConfigMap":
		k.addCopies(m.Kind, m.Name, m.annotations())
	case "Service":
		if name := m.annotations().Get("service.beta.openshift.io/serving-cert-secret-name"); name != nil {
			secret(m.Namespace, name)
		}
	case "Ingress", "Gateway":
		for _, name := range m.issuedSecrets() {
			secret(m.Namespace, name)
		}
	default:
		return false
	}
	return true
}

// addCopies records an object that Reflector, kubernetes-replicator or kubed copies to other namespaces.
func (k *makers) addCopies(kind, name string, annotations *tree.Node) {
	for _, f := range annotations.Entries() {
		if strings.HasSuffix(f.Key, "/reflection-auto-enabled") || strings.Contains(f.Key, "mittwald.de/replicate-to") || f.Key == "kubed.appscode.com/sync" {
			k.made[objectKey{kind, "", name}] = true
		}
	}
}

// issuedSecrets returns the names of the Secrets that cert-manager writes for an annotated Ingress or Gateway.
func (m member) issuedSecrets() []*tree.Node {
	asks := func(key string) bool {
		return strings.HasPrefix(key, "cert-manager.io/") || key == "kubernetes.io/tls-acme"
	}
	if !slices.ContainsFunc(m.annotations().Keys(), asks) && !m.annotations().Is(tree.Unknown) {
		return nil
	}
	var names []*tree.Node
	for _, tls := range m.spec().Get("tls").Elements() {
		names = append(names, tls.Get("secretName"))
	}
	for _, listener := range m.spec().Get("listeners").Elements() {
		for _, ref := range listener.Get("tls", "certificateRefs").Elements() {
			names = append(names, ref.Get("name"))
		}
	}
	return names
}

// isPassive reports whether a custom resource is of a common kind for which nothing is made.
func isPassive(m member) bool {
	passive := strings.Fields(`ServiceMonitor PodMonitor PrometheusRule Probe ScrapeConfig AlertmanagerConfig VerticalPodAutoscaler ScaledObject
		TriggerAuthentication Issuer ClusterIssuer SecretStore ClusterSecretStore NodePool EC2NodeClass NodeClass IngressClassParams`)
	groups := strings.Fields("gateway.networking.k8s.io networking.istio.io security.istio.io traefik.io cilium.io")
	return isApplier(m) || slices.Contains(passive, m.Kind) || slices.Contains(groups, m.group())
}

// isApplier reports whether an object is Flux's or Argo CD's. What those make is among the objects, or is counted as unchecked.
func isApplier(m member) bool {
	return strings.HasSuffix(m.group(), "toolkit.fluxcd.io") || m.group() == "argoproj.io" && strings.HasPrefix(m.Kind, "App")
}

func (k *makers) addOperated(m member) {
	namespace := m.Namespace
	// A resource that names none may belong to the whole cluster.
	if m.Defaulted.Get("metadata", "namespace") == nil && namespace == "default" {
		namespace = ""
	}
	k.operated[m.Namespace] = true
	k.stems[objectKey{namespace: m.Namespace, name: m.Name}] = true
	m.Defaulted.Without("metadata").Walk(func(n *tree.Node) {
		if n.Is(tree.String) && len(n.Text) <= validation.DNS1123SubdomainMaxLength {
			k.words[objectKey{namespace: namespace, name: n.Text}] = true
		}
	})
}

// addRights follows each binding from its role's rules to the workloads that run as its subjects.
func (k *makers) addRights() {
	users := map[objectKey][]*Release{}
	for _, w := range k.workloads() {
		account := objectKey{"ServiceAccount", w.Namespace, cmp.Or(w.account().Str(), "default")}
		if releases := users[account]; len(releases) == 0 || releases[len(releases)-1] != w.release {
			users[account] = append(releases, w.release)
		}
	}
	for _, binding := range slices.Concat(k.each("RoleBinding"), k.each("ClusterRoleBinding")) {
		resources := k.creatableBy(binding)
		k.roles[binding.roleKey()] = true
		for _, subject := range binding.Defaulted.Get("subjects").Elements() {
			account := objectKey{subject.Get("kind").Str(), cmp.Or(subject.Get("namespace").Str(), binding.Namespace), subject.Get("name").Str()}
			k.bindings[account] = append(k.bindings[account], binding)
			for _, release := range users[account] {
				for _, resource := range resources {
					k.rights[right{release, resource, binding.Namespace}] = true
				}
			}
		}
	}
}

// creatableBy returns the resources that a binding's role may create. * stands for all.
func (k *makers) creatableBy(binding member) []string {
	key := binding.roleKey()
	if key.kind == "ClusterRole" && slices.Contains([]string{"cluster-admin", "admin", "edit"}, key.name) {
		return []string{"*"}
	}
	var resources []string
	for _, role := range k.byName[key] {
		for _, rule := range role.Defaulted.Get("rules").Elements() {
			creates := func(verb *tree.Node) bool { return verb.Str() == "create" || verb.Str() == "*" }
			// Pods that may relabel themselves, as Vault's leader does, come to match other selectors.
			relabels := func(n *tree.Node) bool { return n.Text == "patch" || n.Text == "update" }
			if rule.Get("verbs").Any(relabels) && rule.Get("resources").Any(func(n *tree.Node) bool { return n.Text == "pods" }) {
				resources = append(resources, "pods")
			}
			if !slices.ContainsFunc(rule.Get("verbs").Elements(), creates) {
				continue
			}
			isBuiltin := func(group *tree.Node) bool { return group.Str() == "*" || kinds.HasGroup(group.Str()) }
			for _, resource := range rule.Get("resources").Elements() {
				if resource.Str() != "*" || slices.ContainsFunc(rule.Get("apiGroups").Elements(), isBuiltin) {
					resources = append(resources, resource.Str())
				}
			}
		}
	}
	return resources
}

// roleKey returns the role of a binding.
func (m member) roleKey() objectKey {
	ref := m.Defaulted.Get("roleRef")
	key := objectKey{kind: ref.Get("kind").Str(), name: ref.Get("name").Str()}
	if key.kind == "Role" {
		key.namespace = m.Namespace
	}
	return key
}

func (k *makers) mayCreate(release *Release, resource, namespace string) bool {
	return k.rights[right{release, resource, namespace}] || k.rights[right{release, resource, ""}] ||
		k.rights[right{release, "*", namespace}] || k.rights[right{release, "*", ""}]
}

// mayMake reports whether something among the objects may make one that a user refers to.
func (k *makers) mayMake(key objectKey, user member) bool {
	if k.made[key] || k.made[objectKey{key.kind, "", key.name}] {
		return true
	}
	resource := strings.ToLower(key.kind) + "s"
	if strings.HasSuffix(key.kind, "s") {
		resource = strings.ToLower(key.kind) + "es"
	}
	if !k.isDerived(key) && !k.mayCreate(user.release, resource, key.namespace) {
		return false
	}
	_, isTypo := k.misspelt(key)
	return !isTypo
}

// isDerived reports whether a custom resource holds a name, or has a name that is a part of it, as db is of db-app.
func (k *makers) isDerived(key objectKey) bool {
	if k.words[objectKey{namespace: key.namespace, name: key.name}] || k.words[objectKey{name: key.name}] {
		return true
	}
	if !k.operated[key.namespace] {
		return false
	}
	parts := strings.Split(strings.ReplaceAll(key.name, ".", "-"), "-")
	for start := range parts {
		for end := start + 1; end <= len(parts); end++ {
			if k.stems[objectKey{namespace: key.namespace, name: strings.Join(parts[start:end], "-")}] {
				return true
			}
		}
	}
	return false
}

// misspelt returns an object of the kind whose name is one slip away. Names that differ in a last digit are a series.
func (x *index) misspelt(key objectKey) (member, bool) {
	if len(x.byKind[key.kind]) == 0 || !x.maySearch() {
		return member{}, false
	}
	withoutDigits := func(name string) string { return strings.TrimRight(name, "0123456789") }
	for _, m := range x.byKind[key.kind] {
		if m.Namespace == key.namespace && withoutDigits(m.Name) != withoutDigits(key.name) && suggest.Distance(m.Name, key.name) == 1 {
			return m, true
		}
	}
	return member{}, false
}

// fills reports whether something among the objects adds keys to a ConfigMap or Secret.
func (k *makers) fills(m member) bool {
	if k.made[m.key()] {
		return true
	}
	keys, _ := dataKeys(m)
	return len(keys) == 0 && k.mayCreate(m.release, strings.ToLower(m.Kind)+"s", m.Namespace)
}

// mayMakePods reports whether an operator or a Job may make pods in the namespace of an object that selects some.
func (k *makers) mayMakePods(m member) bool {
	mayCreate := func(resource string) bool { return k.mayCreate(m.release, resource, m.Namespace) }
	// The control plane's own pods are in kube-system, and a gateway gets pods of its controller.
	hasOthers := m.Namespace == "kube-system" || len(k.byKind["Gateway"]) > 0 && k.hasGatewayIn(m.Namespace)
	return hasOthers || k.operated[m.Namespace] || slices.ContainsFunc([]string{"pods", "deployments", "statefulsets", "daemonsets", "jobs"}, mayCreate)
}

func (k *makers) hasGatewayIn(namespace string) bool {
	return slices.ContainsFunc(k.byKind["Gateway"], func(m member) bool { return m.Namespace == namespace })
}
