"""An editor in miniature. It speaks to `mdproto lsp` over stdio, and counts positions without pygls."""

import itertools
import json
import queue
import re
import subprocess
import threading

from tests.support import BIN

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    def __init__(self, env, *flags, encoding="utf-16"):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([BIN / "mdproto", "lsp", *flags], env=env, cwd=env["HOME"], **pipes)
        self.published, self.encoding = {}, encoding
        self._ids, self._inbox = itertools.count(1), queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()
        capabilities = {"general": {"positionEncodings": [encoding]}}
        self.request("initialize", processId=None, rootUri=None, capabilities=capabilities)
        self.notify("initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.request("shutdown")
            self.notify("exit")
            assert self.process.wait(20) == 0
        finally:
            self.process.kill()
            self.process.stdin.close()

    def _listen(self):
        with self.process.stdout as stream:
            for line in stream:
                if line.startswith(b"Content-Length"):
                    length = int(line.partition(b":")[2])
                elif line == b"\r\n":
                    self._inbox.put(json.loads(stream.read(length)))

    def notify(self, method, id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, **({"id": id} if id else {})}
        message |= {} if method in ("shutdown", "exit") else {"params": params}
        body = json.dumps(message, ensure_ascii=False).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self):
        message = self._inbox.get(timeout=30)
        assert "error" not in message, message
        assert message.get("method") != "window/showMessage", message
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"]
        return message

    def request(self, method, **params):
        self.notify(method, number := next(self._ids), **params)
        while (message := self.receive()).get("id") != number:
            pass
        return message["result"]

    def open(self, file):
        return Document(self, file)


class Document:
    """In a place given as text, `|` is the cursor."""

    def __init__(self, editor, file):
        self.editor, self.file, self.uri, self.version = editor, file, file.as_uri(), next(editor._ids)
        self.text = file.read_bytes().decode("utf-8-sig", "replace")
        item = {"uri": self.uri, "languageId": "markdown", "version": self.version, "text": self.text}
        editor.notify("textDocument/didOpen", textDocument=item)

    def close(self):
        self.editor.notify("textDocument/didClose", textDocument={"uri": self.uri})

    def set(self, text):
        self.text, self.version = text, next(self.editor._ids)
        document = {"uri": self.uri, "version": self.version}
        self.editor.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    def type(self, old, new):
        assert old in self.text, self.text
        self.set(self.text.replace(old, new, 1))

    def diagnostics(self, until=lambda found: True):
        while True:
            published = self.editor.published.get(self.uri, {})
            if published.get("version") == self.version and until(published["diagnostics"]):
                return published["diagnostics"]
            self.editor.receive()

    def underlined(self):
        return [(found.get("code"), self.within(found["range"])) for found in self.diagnostics()]

    def _offset(self, position):
        codec, width = _CODECS[self.editor.encoding]
        start = [0, *(end.end() for end in re.finditer("\r\n?|\n", self.text))][position["line"]]
        return start + len(self.text[start:].encode(codec)[: position["character"] * width].decode(codec))

    def within(self, span):
        return self.text[self._offset(span["start"]) : self._offset(span["end"])]

    def position(self, place):
        codec, width = _CODECS[self.editor.encoding]
        lines = re.split("\r\n?|\n", self.text[: self.text.index(place.replace("|", "")) + place.index("|")])
        return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec)) // width}

    def ask(self, method, place=None, **params):
        params |= {"position": self.position(place)} if place else {}
        return self.editor.request(f"textDocument/{method}", textDocument={"uri": self.uri}, **params)

    def completions(self, place):
        return {item["label"]: item for item in self.ask("completion", place)["items"]}

    def actions(self, place, only=None):
        position = self.position(place)
        context = {"diagnostics": [], **({"only": [only]} if only else {})}
        actions = self.ask("codeAction", range={"start": position, "end": position}, context=context)
        return {action["title"]: action for action in actions}

    def take(self, choice):
        """Apply a code action or a completion."""
        if "edit" in choice:
            edits = choice["edit"]["changes"][self.uri]
        else:
            edits = [choice["textEdit"], *choice.get("additionalTextEdits", [])]
        splices = [(self._offset(e["range"]["start"]), self._offset(e["range"]["end"]), e["newText"]) for e in edits]
        text = self.text
        for start, end, new in sorted(splices, key=lambda splice: splice[:2])[::-1]:
            text = text[:start] + new + text[end:]
        self.set(text)
