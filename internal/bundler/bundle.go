package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/evanw/esbuild/pkg/api"
)

// A script is some lines that import modules from a folder.
type script struct {
	folder, entry string
	// wrap makes a function of the joined code, so that its names stay private.
	wrap func(code string) (string, error)
}

const runtime = "internal/replay/runtime"

// scripts has each bundle by its path, but for the runtime of a page, which is made from two.
var scripts = map[string]script{
	"browser/bundle/agent.js": {"browser/agent", `import './main.js'`, withNatives},
	"browser/bundle/still.js": {
		"browser/agent",
		`import './still.js'; import './seeded.js'; import './blocks.js'; import './posing.js'`,
		withNatives,
	},
	"browser/bundle/session.js": {"browser/agent", `import './session.js'`, private},
	"browser/bundle/worker.js": {
		"browser/worker",
		`import './still.js'; import '../agent/seeded.js'`,
		private,
	},
	"browser/bundle/recorder.js":        {"browser/recorder", `import './steps.js'`, private},
	"internal/ui/bundle/app.js":         {"internal/ui/page", `import './main.js'`, private},
	"internal/search/bundle/results.js": {"internal/search/page", `import './results.js'`, private},
	"internal/pack/bundle/shell.js":     {"internal/pack/page", `import './main.js'`, private},
	"internal/replay/bundle/forward.js": {runtime, `import './forward.js'`, withAllGlobals},
	"internal/replay/bundle/streams.js": {
		runtime, `import { hookStreams } from './streams.js'; hookStreams()`, withAllGlobals,
	},
}

// bundleAll returns each bundle by its path in the repository.
func bundleAll() (map[string]string, error) {
	page, err := pageRuntime()
	if err != nil {
		return nil, err
	}
	bundles := map[string]string{"internal/replay/bundle/page.js": page}
	for path, s := range scripts {
		bundles[path], err = s.bundle()
		if err != nil {
			return nil, err
		}
	}
	return bundles, nil
}

// pageRuntime returns a function of the site's data, which can also be run in a blank window. It carries the runtime
// of a worker as text.
func pageRuntime() (string, error) {
	worker, err := script{runtime, `import './worker.js'`, withAllGlobals}.bundle()
	if err != nil {
		return "", err
	}
	quoted, err := json.Marshal(worker)
	if err != nil {
		return "", err
	}
	entry := `import { start } from './main.js'; start(site, inherited, String(sitekeep), ` + string(quoted) + `)`
	page, err := script{runtime, entry, withAllGlobals}.bundle()
	return "function sitekeep(site,inherited){if(self.__sk)return __sk.reenter(site);" + page + "}\n", err
}

func (s script) bundle() (string, error) {
	result := api.Build(api.BuildOptions{
		Stdin:  &api.StdinOptions{Contents: s.entry, ResolveDir: filepath.Join(root, s.folder)},
		Bundle: true, Format: api.FormatESModule, LineLimit: 500, LegalComments: api.LegalCommentsNone,
		MinifyWhitespace: true, MinifySyntax: true, MinifyIdentifiers: true,
	})
	if len(result.Errors) > 0 {
		return "", fmt.Errorf(
			"bundling %s: %s",
			s.folder,
			api.FormatMessages(result.Errors, api.FormatMessagesOptions{}),
		)
	}
	return s.wrap(string(result.OutputFiles[0].Contents))
}
