package slipway

import "github.com/slipway/slipway/internal/emit"

// Delivery makes a build also write a cluster's releases for Flux or for Argo CD. It has at most one of the two.
type Delivery struct {
	Flux   *FluxDelivery   `json:"flux,omitempty"`
	ArgoCD *ArgoCDDelivery `json:"argocd,omitempty"`
}

// FluxDelivery writes a HelmRelease for each release, to clusters/NAME/flux/.
type FluxDelivery struct {
	// RepoURL is the Git repository that holds the output folder, and Path is where. Revision defaults to main.
	RepoURL  string `json:"repoURL,omitempty"`
	Revision string `json:"revision,omitempty"`
	Path     string `json:"path,omitempty"`
	// Namespace is that of the HelmReleases, their sources and their Secrets. It defaults to flux-system.
	Namespace string `json:"namespace,omitempty"`
	// SecretRef names the Secret with the credentials for the repository.
	SecretRef string `json:"secretRef,omitempty"`
}

// ArgoCDDelivery writes an Application for each release, to clusters/NAME/argocd/.
type ArgoCDDelivery struct {
	// RepoURL is the Git repository that holds the output folder, and Path is where. Revision defaults to main.
	RepoURL  string `json:"repoURL,omitempty"`
	Revision string `json:"revision,omitempty"`
	Path     string `json:"path,omitempty"`
	// Namespace is that of the Applications, and defaults to argocd. Project defaults to default.
	Namespace string `json:"namespace,omitempty"`
	Project   string `json:"project,omitempty"`
	// Destination is the name or the https:// address by which Argo CD knows the cluster. It defaults to the one that Argo CD runs in.
	Destination string `json:"destination,omitempty"`
}

func (r *Result) valuesSecrets() []ValuesSecret {
	var secrets []ValuesSecret
	for _, c := range r.fleet.Clusters {
		for _, release := range c.Releases {
			if secret, keys := emit.ValuesSecret(c, release); len(keys) > 0 {
				secrets = append(secrets, ValuesSecret{c.Name, release.Namespace, release.Name, secret, keys})
			}
		}
	}
	return secrets
}
