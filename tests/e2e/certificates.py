"""A throwaway authority, and the certificates that it signs for loopback."""

import subprocess
from pathlib import Path


def make_certificates(folder: Path) -> None:
    """Writes ca, server and client, each as NAME.crt and NAME.key."""
    for name in ("ca", "server", "client"):
        command = ["openssl", "req", "-x509", "-nodes", "-days", "2", "-subj", f"/CN={name}"]
        command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
        command += ["-keyout", f"{name}.key", "-out", f"{name}.crt"]
        if name == "ca":
            command += ["-addext", "keyUsage=keyCertSign"]
        else:
            command += ["-CA", "ca.crt", "-CAkey", "ca.key"]
            command += ["-addext", "basicConstraints=CA:FALSE"]
            command += ["-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
