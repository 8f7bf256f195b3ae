"""A loopback server with the part of Confluent's registry API that serializers and readers use."""

import json
import ssl
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

PREFIX = "/registry"


class Registry:
    """Set `authorization` to demand that header, and `outage` to answer all with that status."""

    def __init__(self, certificates=None):
        self.schemas = []
        self.subjects = {}
        self.authorization = None
        self.outage = None
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.registry = self
        if certificates:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificates / "server.crt", certificates / "server.key")
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        scheme = "https" if certificates else "http"
        self.url = f"{scheme}://127.0.0.1:{self._server.server_port}{PREFIX}"
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def register(self, subject, schema):
        """Takes and gives the API's JSON."""
        keys = ("schema", "schemaType", "references")
        schema = {key: schema[key] for key in keys if schema.get(key) not in (None, [], "AVRO")}
        if schema not in self.schemas:
            self.schemas.append(schema)
        versions = self.subjects.setdefault(subject, [])
        number = self.schemas.index(schema) + 1
        if number not in versions:
            versions.append(number)
        return self._describe(number) | {"subject": subject, "version": versions.index(number) + 1}

    def _describe(self, number):
        return {**self.schemas[number - 1], "id": number, "guid": str(uuid.UUID(int=number))}

    def answer(self, path, body):
        if not path.startswith(PREFIX + "/"):
            return 404, {"error_code": 404}
        number = 0
        match [unquote(part) for part in path.removeprefix(PREFIX).split("/")[1:]]:
            case ["subjects", subject] | ["subjects", subject, "versions"] if body:
                return 200, self.register(subject, body)
            case ["subjects", subject, "versions", version] if subject in self.subjects:
                number = self.subjects[subject][int(version) - 1]
            case ["schemas", "ids", text]:
                number = int(text)
            case ["schemas", "guids", text]:
                number = uuid.UUID(text).int
            case ["schemas", "types"]:
                return 200, ["AVRO", "JSON", "PROTOBUF"]
        if 0 < number <= len(self.schemas):
            return 200, self._describe(number)
        return 404, {"error_code": 40403, "message": "Schema not found"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        registry = self.server.registry
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = urlsplit(self.path).path
        registry.requests.append(path)
        if registry.outage:
            status, answer = registry.outage, {"error_code": registry.outage}
        elif registry.authorization not in (None, self.headers.get("Authorization")):
            status, answer = 401, {"error_code": 401}
        else:
            status, answer = registry.answer(path, body and json.loads(body))
        content = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/vnd.schemaregistry.v1+json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass
