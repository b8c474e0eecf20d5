"""The hook that docs/alerting.md gives as its example posts a real deadlock to a server."""

import http.server
import json
import os
import queue
import threading

import alerting_doc
from watching import WatchCase


class Webhook(WatchCase):
    def serve(self):
        """Returns the URL, and the queue of what is posted to it."""
        posts = queue.Queue()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                posts.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response_only(204)
                self.end_headers()

        server = self.stack.enter_context(http.server.HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.stack.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}/", posts

    def test_a_deadlock_is_posted_and_text_stays_text(self):
        url, posts = self.serve()
        hook = self.folder / "jhang-webhook"
        hook.write_text(alerting_doc.hook(url))
        os.chmod(hook, 0o700)
        self.configure(f"Exec={hook}")
        self.watch(env={"JHANG_HOST": '<!all> "$(id)" \\', "no_proxy": "*"})
        self.jvm("deadlock")
        entry = self.expect("deadlock")
        self.assertEqual(posts.get(timeout=60), {
            "text": f'deadlock of Main on &lt;!all> "$(id)" \\: {entry["JHANG_SUMMARY"]}\n'
                    f'Run there: jhang info {entry["JHANG_ID"]}'
        })
