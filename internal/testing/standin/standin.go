// Package standin runs OpenTofu with the real azapi provider, against a stand-in for Azure Resource Manager on loopback.
// Nothing in it was compared with Azure itself. Each behaviour names its source, or says that it is a guess.
package standin

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Subscription is the ID of the one that the provider signs in to.
const Subscription = "/subscriptions/00000000-0000-0000-0000-000000000000"

const tenant = "11111111-1111-1111-1111-111111111111"

// Object is a JSON object.
type Object = map[string]any

// Request is a write that the stand-in was sent.
type Request struct {
	Method, ID string
	// Refusal is the code of its error, or "".
	Refusal string
}

// Azure is the stand-in.
type Azure struct {
	server *httptest.Server

	mu sync.Mutex
	// resources are by ID in lower case. One that is stored is never changed.
	resources map[string]Object
	requests  []Request
	// busy holds the networks and identities of which a child is being written.
	busy  map[string]bool
	guids int
}

// Start starts a stand-in that holds nothing.
func Start(t testing.TB) *Azure {
	a := &Azure{resources: map[string]Object{}, busy: map[string]bool{}}
	a.server = httptest.NewTLSServer(a)
	t.Cleanup(a.server.Close)
	return a
}

// Fork starts another stand-in, which holds what this one does.
func (a *Azure) Fork(t testing.TB) *Azure {
	a.mu.Lock()
	defer a.mu.Unlock()
	fork := Start(t)
	fork.resources = maps.Clone(a.resources)
	fork.guids = a.guids
	return fork
}

// Get returns a resource as the API would, or nil.
func (a *Azure) Get(id string) Object {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.get(id)
}

// Stored returns a resource without its children, or nil.
func (a *Azure) Stored(id string) Object {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.find(id)
}

// Put creates or updates a resource from JSON, as someone other than Terraform would.
func (a *Azure) Put(t testing.TB, id, body string) {
	t.Helper()
	var sent Object
	if err := json.Unmarshal([]byte(body), &sent); err != nil {
		t.Fatal(err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if refusal := a.put(id, clone(sent)); refusal != "" {
		t.Fatalf("%s is refused: %s", id, refusal)
	}
}

// Requests returns the writes since the last call.
func (a *Azure) Requests() []Request {
	a.mu.Lock()
	defer a.mu.Unlock()
	requests := a.requests
	a.requests = nil
	return requests
}

// ServeHTTP answers the provider.
func (a *Azure) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, body := a.answer(r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The provider reports an answer that it did not get.
}

func (a *Azure) answer(r *http.Request) (int, Object) {
	id := path.Clean(r.URL.Path)
	if strings.HasPrefix(id, "/"+tenant) {
		return http.StatusOK, a.signIn(id)
	}
	if r.Method != http.MethodGet {
		var sent Object
		_ = json.NewDecoder(r.Body).Decode(&sent) // A DELETE has no body.
		if refusal := a.write(r.Method, id, clone(sent)); refusal != "" {
			return http.StatusBadRequest, failure(refusal)
		}
	}
	resource := a.Get(id)
	if resource == nil && r.Method == http.MethodGet {
		return http.StatusNotFound, failure("ResourceNotFound")
	}
	return http.StatusOK, resource
}

func failure(code string) Object { return Object{"error": Object{"code": code, "message": code}} }

// signIn answers Entra's two requests, for anyone.
func (a *Azure) signIn(requested string) Object {
	authority := a.server.URL + "/" + tenant
	if strings.HasSuffix(requested, "/openid-configuration") {
		return Object{
			"issuer":                 authority + "/v2.0",
			"authorization_endpoint": authority + "/oauth2/v2.0/authorize",
			"token_endpoint":         authority + "/oauth2/v2.0/token",
		}
	}
	claims := base64.RawURLEncoding.EncodeToString([]byte(`{"oid":"33333333-3333-3333-3333-333333333333"}`))
	return Object{"token_type": "Bearer", "expires_in": 3600, "access_token": "e30." + claims + ".x"}
}

// write carries out a PUT or a DELETE, and returns the code of its refusal or "".
func (a *Azure) write(method, id string, sent Object) string {
	alone := a.takeTime(id)
	a.mu.Lock()
	defer a.mu.Unlock()
	var refusal string
	switch {
	case !alone:
		refusal = "AnotherOperationInProgress"
	case method == http.MethodPut:
		refusal = a.put(id, sent)
	case method == http.MethodDelete:
		refusal = a.delete(id)
	default:
		refusal = "NotModelled"
	}
	a.requests = append(a.requests, Request{Method: method, ID: id, Refusal: refusal})
	return refusal
}

// takeTime lets the write of a subnet or a credential last, and reports whether no other had begun under the same parent.
func (a *Azure) takeTime(id string) bool {
	if kindOf(id) != "subnets" && kindOf(id) != "federatedidentitycredentials" {
		return true
	}
	parent := strings.ToLower(parentOf(id))
	mark := func(busy bool) bool {
		a.mu.Lock()
		defer a.mu.Unlock()
		was := a.busy[parent]
		a.busy[parent] = busy
		return was
	}
	if mark(true) {
		return false
	}
	time.Sleep(300 * time.Millisecond)
	mark(false)
	return true
}

// kindOf returns the last part of a resource's type, in lower case.
func kindOf(id string) string { return strings.ToLower(path.Base(path.Dir(id))) }

// parentOf returns the resource, group or scope that a resource is in.
func parentOf(id string) string {
	parent := path.Dir(path.Dir(id))
	if kindOf(parent) == "providers" {
		return path.Dir(path.Dir(parent))
	}
	return parent
}

func (a *Azure) find(id string) Object { return a.resources[strings.ToLower(id)] }

// all returns the resources of a kind whose ID begins with a parent's, in order of ID.
func (a *Azure) all(kind, parent string) []Object {
	var found []Object
	for _, id := range slices.Sorted(maps.Keys(a.resources)) {
		if kindOf(id) == kind && strings.HasPrefix(id, strings.ToLower(parent)+"/") {
			found = append(found, a.resources[id])
		}
	}
	return found
}

func (a *Azure) newGUID() string {
	a.guids++
	return fmt.Sprintf("aaaaaaaa-0000-0000-0000-%012d", a.guids)
}

// clone returns a deep copy without nulls. That Azure takes a null as absent is a guess.
func clone(o Object) Object {
	out := Object{}
	for key, value := range o {
		if value != nil {
			out[key] = cloneValue(value)
		}
	}
	return out
}

func cloneValue(value any) any {
	switch v := value.(type) {
	case Object:
		return clone(v)
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = cloneValue(item)
		}
		return out
	}
	return value
}

// At returns the value under the keys, or nil.
func At(value any, keys ...string) any {
	for _, key := range keys {
		o, _ := value.(Object)
		value = o[key]
	}
	return value
}

func textAt(value any, keys ...string) string {
	text, _ := At(value, keys...).(string)
	return text
}

// child returns the object under a key, which it adds if there is none.
func child(o Object, key string) Object {
	if _, has := o[key].(Object); !has {
		o[key] = Object{}
	}
	return o[key].(Object)
}

// fill gives an object each of the values that it lacks.
func fill(o, values Object) {
	for key, value := range values {
		if o[key] == nil && value != nil {
			o[key] = value
		}
	}
}
