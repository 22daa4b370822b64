package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// nginxConfig has no master process, so that the one process which serves is the
// one measured. Connections stay open for a whole round, as duan's do.
const nginxConfig = `daemon off;
master_process off;
pid nginx.pid;
events { worker_connections %[1]d; }
http {
	access_log off;
	keepalive_requests 1000000000;
	client_body_temp_path temp;
	fastcgi_temp_path temp;
	proxy_temp_path temp;
	scgi_temp_path temp;
	uwsgi_temp_path temp;
	map_hash_max_size %[2]d;
	map_hash_bucket_size 256;
	map $uri $destination { include links.map; }
	server {
		%[3]s
		location / {
			if ($destination) { return 302 $destination; }
			return 404;
		}
		location = /-/readyz { return 200; }
	}
}
`

// startNginx serves the links from a static map.
func startNginx(ctx context.Context, r rig, links []made) (p *process, origin string, err error) {
	addresses, err := freeAddresses(1)
	if err != nil {
		return nil, "", err
	}
	listen := "listen " + addresses[0] + ";"
	if r.certificate != "" {
		const secure = "listen %s ssl; ssl_protocols TLSv1.3; ssl_certificate %[2]s; ssl_certificate_key %[2]s;"
		listen = fmt.Sprintf(secure, addresses[0], r.certificate)
	}
	config := fmt.Appendf(nil, nginxConfig, r.connections+1024, max(2048, 4*len(links)), listen)
	if err := os.WriteFile(r.path("nginx.conf"), config, 0o600); err != nil {
		return nil, "", err
	}
	if err := os.WriteFile(r.path("links.map"), nginxMap(links), 0o600); err != nil {
		return nil, "", err
	}
	program, err := exec.LookPath("nginx")
	if err != nil {
		program = "/usr/sbin/nginx" // Debian leaves this folder out of users' PATH.
	}
	origin = r.scheme() + "://" + addresses[0]
	p, err = startServer(ctx, r, "nginx", addresses[0], program, "-e", "stderr", "-p", r.dir, "-c", r.path("nginx.conf"))
	return p, origin, err
}

// nginxMap lists the links. nginx ignores case in a map and refuses a repeated
// key, so of codes that differ only in case, the first answers for all.
func nginxMap(links []made) []byte {
	var entries bytes.Buffer
	listed := make(map[string]bool, len(links))
	for _, l := range links {
		if key := strings.ToLower(l.code); !listed[key] {
			listed[key] = true
			fmt.Fprintf(&entries, "\"/%s\" \"%s\";\n", l.code, destination(l.serial))
		}
	}
	return entries.Bytes()
}
