BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0005');
CREATE TABLE answers (
	attempt_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	point TEXT NOT NULL, 
	prompt_class TEXT NOT NULL, 
	prompt_sha256 TEXT NOT NULL, 
	text TEXT NOT NULL, 
	problem_id TEXT NOT NULL, 
	correct BOOLEAN, 
	output_tokens INTEGER NOT NULL, 
	finished BOOLEAN NOT NULL, 
	copied_share DOUBLE, 
	looped BOOLEAN NOT NULL, 
	CONSTRAINT pk_answers PRIMARY KEY (attempt_id, position), 
	CONSTRAINT fk_answers_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id)
);
CREATE TABLE assignments (
	id TEXT NOT NULL, 
	trial_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	rerun_of TEXT, 
	rerun_reason TEXT, 
	CONSTRAINT pk_assignments PRIMARY KEY (id), 
	CONSTRAINT fk_assignments_rerun_of FOREIGN KEY(rerun_of) REFERENCES assignments (id), 
	CONSTRAINT fk_assignments_trial_id FOREIGN KEY(trial_id) REFERENCES trials (id)
);
INSERT INTO "assignments" VALUES('a9b18c9be2deb',1,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a1c16f87ce871',2,0,NULL,NULL);
INSERT INTO "assignments" VALUES('abd9a42e976e2',3,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a9107c834adaa',4,1,NULL,NULL);
INSERT INTO "assignments" VALUES('abdfe8718ed6c',5,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a9cd3c1b1b2ee',6,1,NULL,NULL);
INSERT INTO "assignments" VALUES('aaaa4af14c2a7',7,0,NULL,NULL);
INSERT INTO "assignments" VALUES('ad99aea0cd0a6',8,1,NULL,NULL);
INSERT INTO "assignments" VALUES('a5643ad198a17',9,0,NULL,NULL);
INSERT INTO "assignments" VALUES('adada7b202650',10,1,NULL,NULL);
INSERT INTO "assignments" VALUES('a90850c6b4f46',11,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a2c89c9d3c4d2',12,1,NULL,NULL);
CREATE TABLE attempts (
	id TEXT NOT NULL, 
	device_id TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	cause TEXT, 
	reason TEXT, 
	started_at DATETIME NOT NULL, 
	duration_s DOUBLE NOT NULL, 
	peak_memory_bytes BIGINT, 
	canary JSON NOT NULL, 
	setting JSON NOT NULL, 
	telemetry JSON NOT NULL, 
	log TEXT NOT NULL, 
	CONSTRAINT pk_attempts PRIMARY KEY (id), 
	CONSTRAINT ck_attempts_outcome CHECK (outcome IN ('ok', 'rejected', 'failed')), 
	CONSTRAINT fk_attempts_device_id FOREIGN KEY(device_id) REFERENCES devices (id), 
	CONSTRAINT fk_attempts_id FOREIGN KEY(id) REFERENCES assignments (id)
);
INSERT INTO "attempts" VALUES('a9b18c9be2deb','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 17:02:55.391091',3.2058830200185184367e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]]}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.006, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.249, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.289, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.3, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.311, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:33873
');
INSERT INTO "attempts" VALUES('a1c16f87ce871','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 17:02:55.871267',1.37255052002728916704e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]]}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.001, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.082, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.112, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.122, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.127, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:51521
');
INSERT INTO "attempts" VALUES('abd9a42e976e2','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 17:02:58.717114',0.599475490002078,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]]}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": 1700.0, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.007, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.404, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.482, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.508, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.508, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.565, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:55985
');
INSERT INTO "attempts" VALUES('a9107c834adaa','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 17:02:59.365871',6.68827612000313820317e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]]}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.047, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.492, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.538, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.575, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.597, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.661, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:52831
');
INSERT INTO "attempts" VALUES('abdfe8718ed6c','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 17:03:00.764543',5.92856279999978141859e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]]}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.006, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.454, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.506, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.529, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.552, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.577, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:60895
');
INSERT INTO "attempts" VALUES('a9cd3c1b1b2ee','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 17:03:01.402973',0.555579415999091,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]]}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": 1700.0, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.019, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.415, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.502, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.521, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.526, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.547, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:38271
');
INSERT INTO "attempts" VALUES('aaaa4af14c2a7','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 17:03:02.568479',5.27456244999484624713e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]]}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": 1700.0, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.002, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.408, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.495, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.503, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.509, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.519, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:38365
');
INSERT INTO "attempts" VALUES('ad99aea0cd0a6','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 17:03:03.140732',0.565631191002467,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]]}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": 1700.0, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.01, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.435, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.504, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.52, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.522, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.549, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:33327
');
INSERT INTO "attempts" VALUES('a5643ad198a17','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 17:03:04.350384',4.48644787000375799834e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]]}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.006, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.327, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.407, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.424, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.442, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:35685
');
INSERT INTO "attempts" VALUES('adada7b202650','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 17:03:04.838155',4.78030140002374537289e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]]}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.021, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.352, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.436, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.455, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.472, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:45919
');
INSERT INTO "attempts" VALUES('a90850c6b4f46','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 17:03:05.839095',4.51374697000574087724e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]]}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.005, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.317, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.409, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.432, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.448, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:37739
');
INSERT INTO "attempts" VALUES('a2c89c9d3c4d2','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 17:03:06.331760',5.54781331997219240292e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]]}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.018, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.462, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.509, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.516, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.533, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.546, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:40243
');
CREATE TABLE configs (
	id INTEGER NOT NULL, 
	contest_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	baseline TEXT, 
	config JSON NOT NULL, 
	prepared JSON, 
	fingerprint TEXT, 
	refusal TEXT, 
	CONSTRAINT pk_configs PRIMARY KEY (id), 
	CONSTRAINT fk_configs_contest_id FOREIGN KEY(contest_id) REFERENCES contests (id), 
	CONSTRAINT uq_configs_contest_id_name UNIQUE (contest_id, name)
);
INSERT INTO "configs" VALUES(1,1,'plain','plain','{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": null, "flags": {}, "env": {}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}','90ede94fb90b7ae6',NULL);
INSERT INTO "configs" VALUES(2,1,'typo','plain','{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": null, "flags": {"thraeds": "1"}, "env": {}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}','fc9ed3c40b60bdcb','This build has no flag "thraeds". Did you mean "threads"?');
INSERT INTO "configs" VALUES(3,2,'fast','fast','{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": {"path": "/lab/drafter.gguf", "hf": null, "file": null, "revision": null, "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8"}, "flags": {}, "env": {"STAND_IN_TPS": "1500"}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "file_sha256": {}}','e8fbee57aad6997e',NULL);
INSERT INTO "configs" VALUES(4,2,'record:plain',NULL,'{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": null, "flags": {}, "env": {}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}','90ede94fb90b7ae6',NULL);
CREATE TABLE contests (
	id INTEGER NOT NULL, 
	experiment_id TEXT NOT NULL, 
	device JSON NOT NULL, 
	device_ids JSON NOT NULL, 
	concluded_at DATETIME, 
	CONSTRAINT pk_contests PRIMARY KEY (id), 
	CONSTRAINT fk_contests_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (id)
);
INSERT INTO "contests" VALUES(1,'x35869981','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}','["synthetic-synthetic-gfx906-0"]','2026-12-25 17:02:56.549823');
INSERT INTO "contests" VALUES(2,'x51392fbd','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}','["synthetic-synthetic-gfx906-0"]','2026-12-25 17:03:07.259072');
CREATE TABLE decisions (
	id INTEGER NOT NULL, 
	contest_id INTEGER NOT NULL, 
	lane_id TEXT NOT NULL, 
	config_id INTEGER NOT NULL, 
	verdict TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	value DOUBLE, 
	low DOUBLE, 
	high DOUBLE, 
	figure_attempts JSON NOT NULL, 
	opponent TEXT, 
	gain DOUBLE, 
	gain_low DOUBLE, 
	gain_high DOUBLE, 
	gain_attempts JSON NOT NULL, 
	gain_deviation DOUBLE, 
	gain_df INTEGER NOT NULL, 
	confirmed BOOLEAN NOT NULL, 
	unstable BOOLEAN NOT NULL, 
	lane_notes JSON NOT NULL, 
	policy JSON NOT NULL, 
	alpha DOUBLE, 
	decided_at DATETIME NOT NULL, 
	CONSTRAINT pk_decisions PRIMARY KEY (id), 
	CONSTRAINT fk_decisions_config_id FOREIGN KEY(config_id) REFERENCES configs (id), 
	CONSTRAINT fk_decisions_contest_id FOREIGN KEY(contest_id) REFERENCES contests (id), 
	CONSTRAINT fk_decisions_lane_id FOREIGN KEY(lane_id) REFERENCES lanes (id)
);
INSERT INTO "decisions" VALUES(1,1,'9a02f0907ddcfc18',1,'record','plain takes the empty lane: it has no valid challenger.',9.99992517631587247723e+02,9.897219881292778609e+02,1.01036962633242205814e+03,'["a9b18c9be2deb", "a1c16f87ce871"]',NULL,NULL,NULL,NULL,'[]',NULL,0,0,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true}',0.0013,'2026-12-25 17:02:56.549823');
INSERT INTO "decisions" VALUES(2,1,'9a02f0907ddcfc18',2,'invalid','typo could not run: This build has no flag "thraeds". Did you mean "threads"?',NULL,NULL,NULL,'[]',NULL,NULL,NULL,NULL,'[]',NULL,0,0,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true}',0.0013,'2026-12-25 17:02:56.549823');
INSERT INTO "decisions" VALUES(3,2,'9a02f0907ddcfc18',3,'record','fast takes the record from record:plain: +50.1% (+50.0% to +50.2%, 3 pairs).',1.50002368168601242365e+03,1.49742369037593152825e+03,1.50262818738627970563e+03,'["aaaa4af14c2a7", "adada7b202650", "a90850c6b4f46"]','record:plain',5.00574267129932803932e-01,4.99640448638224266009e-01,5.01508667105673877628e-01,'["aaaa4af14c2a7", "ad99aea0cd0a6", "adada7b202650", "a5643ad198a17", "a90850c6b4f46", "a2c89c9d3c4d2"]',2.50590426084394842475e-04,2,1,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true}',0.0013,'2026-12-25 17:03:07.259072');
INSERT INTO "decisions" VALUES(4,2,'9a02f0907ddcfc18',4,'reference','record:plain was the config to beat, and fast beat it.',9.99633083509438847592e+02,9.98046513285655805675e+02,1.00122217586524834588e+03,'["ad99aea0cd0a6", "a5643ad198a17", "a2c89c9d3c4d2"]',NULL,NULL,NULL,NULL,'[]',NULL,0,0,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true}',0.0013,'2026-12-25 17:03:07.259072');
CREATE TABLE devices (
	id TEXT NOT NULL, 
	host TEXT NOT NULL, 
	description JSON NOT NULL, 
	seen_at DATETIME NOT NULL, quarantined_until DATETIME, quarantine_reason TEXT, pardoned_at DATETIME, 
	CONSTRAINT pk_devices PRIMARY KEY (id)
);
INSERT INTO "devices" VALUES('synthetic-synthetic-gfx906-0','synthetic','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}','2026-12-25 17:02:56.974017',NULL,NULL,NULL);
CREATE TABLE entries (
	config_id INTEGER NOT NULL, 
	point TEXT NOT NULL, 
	lane_id TEXT NOT NULL, 
	CONSTRAINT pk_entries PRIMARY KEY (config_id, point), 
	CONSTRAINT fk_entries_config_id FOREIGN KEY(config_id) REFERENCES configs (id), 
	CONSTRAINT fk_entries_lane_id FOREIGN KEY(lane_id) REFERENCES lanes (id)
);
INSERT INTO "entries" VALUES(1,'mixed','9a02f0907ddcfc18');
INSERT INTO "entries" VALUES(2,'mixed','9a02f0907ddcfc18');
INSERT INTO "entries" VALUES(3,'mixed','9a02f0907ddcfc18');
INSERT INTO "entries" VALUES(4,'mixed','9a02f0907ddcfc18');
CREATE TABLE experiments (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	state TEXT NOT NULL, 
	error TEXT, 
	spec_path TEXT NOT NULL, 
	spec_text TEXT NOT NULL, 
	"plan" JSON NOT NULL, 
	paddock_version TEXT NOT NULL, 
	submitted_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	CONSTRAINT pk_experiments PRIMARY KEY (id), 
	CONSTRAINT ck_experiments_state CHECK (state IN ('queued', 'running', 'done', 'failed', 'cancelled'))
);
INSERT INTO "experiments" VALUES('x35869981','first','done',NULL,'/lab/spec.yaml','rounds: 2
workloads: {mixed: {suite: mixed, tokens: 8, limit: 1}}
name: first
configs: {plain: {}, typo: {flags: {thraeds: 1}}}
builds: {main: {bin: /lab/stand-in}}
models: {target: {path: target.gguf}, drafter: {path: drafter.gguf}}
base: {model: target}
canary: off
devices: []
','{"name": "first", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "plain", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "plain", "swept": {}, "matrix": null, "side": null}, {"name": "typo", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {"thraeds": "1"}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "typo", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}}','0.1.0','2026-12-25 17:02:53.896531','2026-12-25 17:02:56.621497');
INSERT INTO "experiments" VALUES('x51392fbd','second','done',NULL,'/lab/spec.yaml','rounds: 2
workloads: {mixed: {suite: mixed, tokens: 8, limit: 1}}
name: second
configs: {fast: {draft: drafter, env: {STAND_IN_TPS: 1500}}}
builds: {main: {bin: /lab/stand-in}}
models: {target: {path: target.gguf}, drafter: {path: drafter.gguf}}
base: {model: target}
canary: off
devices: []
','{"name": "second", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}, "drafter": {"path": "/lab/drafter.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "fast", "baseline": "fast", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": "drafter", "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {"STAND_IN_TPS": "1500"}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "fast", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}}','0.1.0','2026-12-25 17:02:56.867812','2026-12-25 17:03:09.027621');
CREATE TABLE hosts (
	name TEXT NOT NULL, 
	machine_id TEXT, 
	device_ids JSON NOT NULL, 
	one_trial_per TEXT NOT NULL, 
	is_drained BOOLEAN NOT NULL, 
	problem TEXT, 
	seen_at DATETIME, 
	CONSTRAINT pk_hosts PRIMARY KEY (name)
);
INSERT INTO "hosts" VALUES('synthetic',NULL,'["synthetic-synthetic-gfx906-0"]','host',0,NULL,'2026-12-25 17:03:08.949909');
CREATE TABLE imports (
	id TEXT NOT NULL, 
	content TEXT NOT NULL, 
	batch TEXT, 
	path TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	imported_at DATETIME NOT NULL, 
	measurement JSON NOT NULL, 
	CONSTRAINT pk_imports PRIMARY KEY (id)
);
CREATE TABLE jobs (
	id TEXT NOT NULL, 
	contest_id INTEGER NOT NULL, 
	round_id INTEGER, 
	host TEXT NOT NULL, 
	device_ids JSON NOT NULL, 
	activity JSON, 
	started_at DATETIME NOT NULL, 
	boot_id TEXT NOT NULL, 
	uptime_s DOUBLE NOT NULL, 
	ended_at DATETIME, 
	ending TEXT, 
	fault TEXT, 
	in_flight TEXT, 
	CONSTRAINT pk_jobs PRIMARY KEY (id), 
	CONSTRAINT ck_jobs_ending CHECK (ending IN ('done', 'fault', 'card_failed', 'gone', 'expired')), 
	CONSTRAINT fk_jobs_contest_id FOREIGN KEY(contest_id) REFERENCES contests (id), 
	CONSTRAINT fk_jobs_round_id FOREIGN KEY(round_id) REFERENCES rounds (id), 
	CONSTRAINT fk_jobs_host FOREIGN KEY(host) REFERENCES hosts (name), 
	CONSTRAINT fk_jobs_in_flight FOREIGN KEY(in_flight) REFERENCES assignments (id)
);
INSERT INTO "jobs" VALUES('j19c8e8f899251b22',1,NULL,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-25 17:02:54.570060','7bce9821-bcae-47ce-81e8-6e265fa04be4',18070.182432905,'2026-12-25 17:02:54.995480','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j3a3d231e968e7389',1,1,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-25 17:02:55.318276','7bce9821-bcae-47ce-81e8-6e265fa04be4',18070.930365355,'2026-12-25 17:02:55.813999','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j0103af72e543d3a9',1,2,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-25 17:02:55.862976','7bce9821-bcae-47ce-81e8-6e265fa04be4',18071.475068463,'2026-12-25 17:02:56.060290','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j4fc2300179abcbb8',2,NULL,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-25 17:02:57.622901','7bce9821-bcae-47ce-81e8-6e265fa04be4',18073.234996702,'2026-12-25 17:02:57.787425','done',NULL,NULL);
INSERT INTO "jobs" VALUES('jf951746d66dc4568',2,NULL,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-25 17:02:58.103417','7bce9821-bcae-47ce-81e8-6e265fa04be4',18073.715512484,'2026-12-25 17:02:58.221269','done',NULL,NULL);
INSERT INTO "jobs" VALUES('ja3c1e236bc9bc102',2,3,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-25 17:02:58.623713','7bce9821-bcae-47ce-81e8-6e265fa04be4',18074.235807986,'2026-12-25 17:03:00.262435','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j5d87e1a62c8da30f',2,4,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-25 17:03:00.615366','7bce9821-bcae-47ce-81e8-6e265fa04be4',18076.227464431,'2026-12-25 17:03:02.102549','done',NULL,NULL);
INSERT INTO "jobs" VALUES('jc162282fb2476deb',2,5,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-25 17:03:02.488733','7bce9821-bcae-47ce-81e8-6e265fa04be4',18078.100826524,'2026-12-25 17:03:03.839883','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j466cf711e5ddb31f',2,6,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-25 17:03:04.282515','7bce9821-bcae-47ce-81e8-6e265fa04be4',18079.894605415,'2026-12-25 17:03:05.428682','done',NULL,NULL);
INSERT INTO "jobs" VALUES('jca41cb9931070823',2,7,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-25 17:03:05.768240','7bce9821-bcae-47ce-81e8-6e265fa04be4',18081.380334792,'2026-12-25 17:03:07.055742','done',NULL,NULL);
CREATE TABLE lanes (
	id TEXT NOT NULL, 
	fields JSON NOT NULL, 
	CONSTRAINT pk_lanes PRIMARY KEY (id)
);
INSERT INTO "lanes" VALUES('9a02f0907ddcfc18','{"version": 1, "card": "Synthetic MI50", "vram_gib": 32, "cards": 1, "weights_sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "prompts": "mixed@1", "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "settings": {}, "prompt_tokens": null, "per_round": null, "filler_version": null}');
CREATE TABLE leases (
	id INTEGER NOT NULL, 
	device_id TEXT NOT NULL, 
	round_id INTEGER NOT NULL, 
	taken_at DATETIME NOT NULL, 
	released_at DATETIME, 
	CONSTRAINT pk_leases PRIMARY KEY (id), 
	CONSTRAINT fk_leases_device_id FOREIGN KEY(device_id) REFERENCES devices (id), 
	CONSTRAINT fk_leases_round_id FOREIGN KEY(round_id) REFERENCES rounds (id)
);
INSERT INTO "leases" VALUES(1,'synthetic-synthetic-gfx906-0',1,'2026-12-25 17:02:55.321167','2026-12-25 17:02:55.815735');
INSERT INTO "leases" VALUES(2,'synthetic-synthetic-gfx906-0',2,'2026-12-25 17:02:55.864200','2026-12-25 17:02:56.062822');
INSERT INTO "leases" VALUES(3,'synthetic-synthetic-gfx906-0',3,'2026-12-25 17:02:58.633591','2026-12-25 17:03:00.275611');
INSERT INTO "leases" VALUES(4,'synthetic-synthetic-gfx906-0',4,'2026-12-25 17:03:00.634599','2026-12-25 17:03:02.121747');
INSERT INTO "leases" VALUES(5,'synthetic-synthetic-gfx906-0',5,'2026-12-25 17:03:02.492545','2026-12-25 17:03:03.865360');
INSERT INTO "leases" VALUES(6,'synthetic-synthetic-gfx906-0',6,'2026-12-25 17:03:04.292093','2026-12-25 17:03:05.443567');
INSERT INTO "leases" VALUES(7,'synthetic-synthetic-gfx906-0',7,'2026-12-25 17:03:05.772621','2026-12-25 17:03:07.076783');
CREATE TABLE measurements (
	id INTEGER NOT NULL, 
	attempt_id TEXT NOT NULL, 
	point TEXT NOT NULL, 
	CONSTRAINT pk_measurements PRIMARY KEY (id), 
	CONSTRAINT fk_measurements_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id), 
	CONSTRAINT uq_measurements_attempt_id_point UNIQUE (attempt_id, point)
);
INSERT INTO "measurements" VALUES(1,'a9b18c9be2deb','mixed');
INSERT INTO "measurements" VALUES(2,'a1c16f87ce871','mixed');
INSERT INTO "measurements" VALUES(3,'abd9a42e976e2','mixed');
INSERT INTO "measurements" VALUES(4,'a9107c834adaa','mixed');
INSERT INTO "measurements" VALUES(5,'abdfe8718ed6c','mixed');
INSERT INTO "measurements" VALUES(6,'a9cd3c1b1b2ee','mixed');
INSERT INTO "measurements" VALUES(7,'aaaa4af14c2a7','mixed');
INSERT INTO "measurements" VALUES(8,'ad99aea0cd0a6','mixed');
INSERT INTO "measurements" VALUES(9,'a5643ad198a17','mixed');
INSERT INTO "measurements" VALUES(10,'adada7b202650','mixed');
INSERT INTO "measurements" VALUES(11,'a90850c6b4f46','mixed');
INSERT INTO "measurements" VALUES(12,'a2c89c9d3c4d2','mixed');
CREATE TABLE preparations (
	config_id INTEGER NOT NULL, 
	host TEXT NOT NULL, 
	refusal TEXT, 
	answer JSON NOT NULL, 
	CONSTRAINT pk_preparations PRIMARY KEY (config_id, host), 
	CONSTRAINT fk_preparations_config_id FOREIGN KEY(config_id) REFERENCES configs (id), 
	CONSTRAINT fk_preparations_host FOREIGN KEY(host) REFERENCES hosts (name)
);
INSERT INTO "preparations" VALUES(1,'synthetic',NULL,'{"config_id": 1, "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "refusal": null}');
INSERT INTO "preparations" VALUES(2,'synthetic','This build has no flag "thraeds". Did you mean "threads"?','{"config_id": 2, "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "refusal": "This build has no flag \"thraeds\". Did you mean \"threads\"?"}');
INSERT INTO "preparations" VALUES(3,'synthetic',NULL,'{"config_id": 3, "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "file_sha256": {}}, "refusal": null}');
INSERT INTO "preparations" VALUES(4,'synthetic',NULL,'{"config_id": 4, "prepared": {"build": {"key": "41d78002173bf5e5b2ac32b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "90ba840810dcf8b07c3c323495c8686a0a78e88a563c4a4421ea658eae9dce65", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "refusal": null}');
CREATE TABLE records (
	id TEXT NOT NULL, 
	lane_id TEXT NOT NULL, 
	decision_id INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	supersedes TEXT, 
	device JSON NOT NULL, 
	set_at DATETIME NOT NULL, 
	retracted_at DATETIME, 
	retraction TEXT, 
	CONSTRAINT pk_records PRIMARY KEY (id), 
	CONSTRAINT ck_records_state CHECK (state IN ('current', 'superseded', 'retracted')), 
	CONSTRAINT fk_records_decision_id FOREIGN KEY(decision_id) REFERENCES decisions (id), 
	CONSTRAINT fk_records_lane_id FOREIGN KEY(lane_id) REFERENCES lanes (id), 
	CONSTRAINT fk_records_supersedes FOREIGN KEY(supersedes) REFERENCES records (id)
);
INSERT INTO "records" VALUES('r6ca17d71','9a02f0907ddcfc18',1,'superseded',NULL,'{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}','2026-12-25 17:02:56.549823',NULL,NULL);
INSERT INTO "records" VALUES('rf95c69a9','9a02f0907ddcfc18',3,'current','r6ca17d71','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}','2026-12-25 17:03:07.259072',NULL,NULL);
CREATE TABLE rounds (
	id INTEGER NOT NULL, 
	contest_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	phase TEXT NOT NULL, 
	device_ids JSON NOT NULL, 
	lanes JSON NOT NULL, 
	duels JSON NOT NULL, 
	CONSTRAINT pk_rounds PRIMARY KEY (id), 
	CONSTRAINT fk_rounds_contest_id FOREIGN KEY(contest_id) REFERENCES contests (id), 
	CONSTRAINT uq_rounds_contest_id_number UNIQUE (contest_id, number)
);
INSERT INTO "rounds" VALUES(1,1,0,'race','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[]');
INSERT INTO "rounds" VALUES(2,1,1,'race','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[]');
INSERT INTO "rounds" VALUES(3,2,0,'race','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[]');
INSERT INTO "rounds" VALUES(4,2,1,'race','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[]');
INSERT INTO "rounds" VALUES(5,2,2,'confirm','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[{"lane": "9a02f0907ddcfc18", "challenger": "fast", "incumbent": "record:plain"}]');
INSERT INTO "rounds" VALUES(6,2,3,'confirm','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[{"lane": "9a02f0907ddcfc18", "challenger": "fast", "incumbent": "record:plain"}]');
INSERT INTO "rounds" VALUES(7,2,4,'confirm','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[{"lane": "9a02f0907ddcfc18", "challenger": "fast", "incumbent": "record:plain"}]');
CREATE TABLE rulings (
	id INTEGER NOT NULL, 
	attempt_id TEXT NOT NULL, 
	measurement_id INTEGER, 
	kind TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	by_attempt_id TEXT, 
	is_dip BOOLEAN NOT NULL, 
	ruled_at DATETIME NOT NULL, 
	CONSTRAINT pk_rulings PRIMARY KEY (id), 
	CONSTRAINT ck_rulings_subject CHECK ((kind = 'lost') = (measurement_id IS NULL)), 
	CONSTRAINT ck_rulings_kind CHECK (kind IN ('superseded', 'invalid', 'lost')), 
	CONSTRAINT fk_rulings_attempt_id FOREIGN KEY(attempt_id) REFERENCES assignments (id), 
	CONSTRAINT fk_rulings_by_attempt_id FOREIGN KEY(by_attempt_id) REFERENCES attempts (id), 
	CONSTRAINT fk_rulings_measurement_id FOREIGN KEY(measurement_id) REFERENCES measurements (id), 
	CONSTRAINT uq_rulings_measurement_id_kind UNIQUE (measurement_id, kind)
);
CREATE TABLE samples (
	measurement_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	prompt_class TEXT NOT NULL, 
	prompt_sha256 TEXT NOT NULL, 
	seed BIGINT NOT NULL, 
	server_start INTEGER NOT NULL, 
	started_s DOUBLE NOT NULL, 
	prompt_tokens INTEGER NOT NULL, 
	cached_tokens INTEGER NOT NULL, 
	prompt_ms DOUBLE NOT NULL, 
	output_tokens INTEGER NOT NULL, 
	decode_ms DOUBLE NOT NULL, 
	drafted_tokens INTEGER, 
	accepted_tokens INTEGER, 
	verify_steps INTEGER, 
	stop_type TEXT, 
	truncated BOOLEAN NOT NULL, 
	ttft_ms DOUBLE NOT NULL, 
	last_token_ms DOUBLE NOT NULL, 
	wall_ms DOUBLE NOT NULL, 
	text TEXT NOT NULL, 
	token_ids JSON NOT NULL, 
	timings JSON NOT NULL, tool TEXT DEFAULT 'llama-server' NOT NULL, problem_id TEXT, copied_share DOUBLE, looped BOOLEAN DEFAULT 0 NOT NULL, wave INTEGER, 
	CONSTRAINT pk_samples PRIMARY KEY (measurement_id, position), 
	CONSTRAINT fk_samples_measurement_id FOREIGN KEY(measurement_id) REFERENCES measurements (id)
);
INSERT INTO "samples" VALUES(1,0,'chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657',713683445,0,2.89092349001293769106e-01,20,0,0.5,8,7.0057421874999992184e+00,NULL,NULL,NULL,'limit',0,2.45612700018682517111e+00,1.02407679987663868814e+01,1.02407679987663868814e+01,'~','[100, 105, 113, 116, 114, 98, 115, 121]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.005742187499999}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(2,0,'chat','6db1eacb1c98a2f30e4a99445decbb78d2d14df1658a8aa06eef2e8cfd97e72e',208367845,0,1.12050794999959180131e-01,20,0,0.5,8,6.9943671875,NULL,NULL,NULL,'limit',0,2.00125500123249366879e+00,9.49373000185005366802e+00,9.62047700159018859267e+00,'~','[116, 115, 110, 111, 104, 99, 99, 112]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 6.9943671875}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(3,0,'chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657',713683445,0,4.8412761299914564006e-01,20,0,0.5,8,4.67042187500000061106e+00,8,4,NULL,'limit',0,1.28603920020395889878e+01,2.37418500000785570591e+01,2.37418500000785570591e+01,'~','[100, 105, 113, 116, 114, 98, 115, 121]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.670421875000001, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(4,0,'chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657',713683445,0,5.79375407000043196603e-01,20,0,0.5,8,7.0057421874999992184e+00,NULL,NULL,NULL,'limit',0,1.40362330021162051707e+01,1.68948330028797499835e+01,1.68948330028797499835e+01,'~','[100, 105, 113, 116, 114, 98, 115, 121]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.005742187499999}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(5,0,'chat','6db1eacb1c98a2f30e4a99445decbb78d2d14df1658a8aa06eef2e8cfd97e72e',208367845,0,5.31437567999091697856e-01,20,0,0.5,8,6.9943671875,NULL,NULL,NULL,'limit',0,1.1787122999521670863e+01,1.99943650004570372402e+01,1.99943650004570372402e+01,'~','[116, 115, 110, 111, 104, 99, 99, 112]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 6.9943671875}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(6,0,'chat','6db1eacb1c98a2f30e4a99445decbb78d2d14df1658a8aa06eef2e8cfd97e72e',208367845,0,5.07044818998110713437e-01,20,0,0.5,8,4.66932812500000071764e+00,8,4,NULL,'limit',0,9.18761800130596384406e+00,1.64809790003346279263e+01,1.64809790003346279263e+01,'~','[116, 115, 110, 111, 104, 99, 99, 112]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.669328125000001, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(7,0,'chat','78fb96b86d52beb013abf73de7daeb3dde5c7f553a806c250c1fafb2b2c952e3',1281837657,0,4.95793989997764583677e-01,20,0,0.5,8,4.66283854166666689167e+00,8,4,NULL,'limit',0,1.00848670008417684584e+01,1.21340020014031324535e+01,1.26994710008148103952e+01,'~','[97, 106, 106, 113, 98, 108, 105, 103]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.662838541666667, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(8,0,'chat','78fb96b86d52beb013abf73de7daeb3dde5c7f553a806c250c1fafb2b2c952e3',1281837657,0,5.05176172002393286675e-01,20,0,0.5,8,6.9978671875,NULL,NULL,NULL,'limit',0,1.53672239976003766059e+01,1.66312599976663477718e+01,1.66312599976663477718e+01,'~','[97, 106, 106, 113, 98, 108, 105, 103]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 6.9978671875}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(9,0,'chat','b5827142a42e466e38e01815e721699534ca784f8930f2b937fbcd6202323ae1',135871031,0,4.08143568001833045855e-01,20,0,0.5,8,7.0030625,NULL,NULL,NULL,'limit',0,7.85614499909570440649e+00,14.8465389975172,14.8465389975172,'~','[101, 99, 111, 113, 111, 106, 99, 100]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.0030625}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(10,0,'chat','b5827142a42e466e38e01815e721699534ca784f8930f2b937fbcd6202323ae1',135871031,0,4.36183021000033477321e-01,20,0,0.5,8,4.66827083333333447967e+00,8,4,NULL,'limit',0,8.80926900208578445017e+00,1.81466760004695970565e+01,1.81466760004695970565e+01,'~','[101, 99, 111, 113, 111, 106, 99, 100]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.6682708333333345, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(11,0,'chat','21442204f604de49542b4f5cb8cc9bee9177162414daaee4ba20eaf87e14c9a1',777545331,0,4.10226567000790964812e-01,20,0,0.5,8,4.668671875,8,4,NULL,'limit',0,1.80554759972437750548e+01,2.11768979970656801015e+01,2.11768979970656801015e+01,'~','[103, 101, 121, 102, 103, 98, 103, 100]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.668671875, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(12,0,'chat','21442204f604de49542b4f5cb8cc9bee9177162414daaee4ba20eaf87e14c9a1',777545331,0,5.21356257999286754056e-01,20,0,0.5,8,7.00678124999999951683e+00,NULL,NULL,NULL,'limit',0,3.92374399962136521935e+00,1.15418839995982125401e+01,1.15418839995982125401e+01,'~','[103, 101, 121, 102, 103, 98, 103, 100]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.0067812499999995}','llama-server',NULL,0.0,0,NULL);
CREATE TABLE seat (
	id INTEGER NOT NULL, 
	store_id TEXT NOT NULL, 
	term BIGINT NOT NULL, 
	place TEXT, 
	head_address TEXT, 
	experiment_id TEXT, 
	seen_at DATETIME NOT NULL, 
	CONSTRAINT pk_seat PRIMARY KEY (id), 
	CONSTRAINT ck_seat_only_one CHECK (id = 1)
);
INSERT INTO "seat" VALUES(1,'1700fe30d5dc',1798218176,NULL,NULL,'x51392fbd','2026-12-25 17:03:08.998355');
CREATE TABLE transcripts (
	attempt_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	point TEXT NOT NULL, 
	prompt_class TEXT NOT NULL, 
	prompt_sha256 TEXT NOT NULL, 
	text TEXT NOT NULL, 
	problem_id TEXT, 
	token_ids JSON NOT NULL, 
	rivals JSON NOT NULL, 
	CONSTRAINT pk_transcripts PRIMARY KEY (attempt_id, position), 
	CONSTRAINT fk_transcripts_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id)
);
INSERT INTO "transcripts" VALUES('abd9a42e976e2',0,'mixed','chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657','diqtrbsy',NULL,'[100, 105, 113, 116, 114, 98, 115, 121]','[]');
INSERT INTO "transcripts" VALUES('a9107c834adaa',0,'mixed','chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657','diqtrbsy',NULL,'[100, 105, 113, 116, 114, 98, 115, 121]','[[[101, 0.010000000000000009]], [[106, 0.010000000000000009]], [[114, 0.010000000000000009]], [[117, 0.010000000000000009]], [[115, 0.010000000000000009]], [[99, 0.010000000000000009]], [[116, 0.010000000000000009]], [[122, 0.010000000000000009]]]');
CREATE TABLE trials (
	id INTEGER NOT NULL, 
	round_id INTEGER NOT NULL, 
	config_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	CONSTRAINT pk_trials PRIMARY KEY (id), 
	CONSTRAINT fk_trials_config_id FOREIGN KEY(config_id) REFERENCES configs (id), 
	CONSTRAINT fk_trials_round_id FOREIGN KEY(round_id) REFERENCES rounds (id), 
	CONSTRAINT uq_trials_round_id_config_id UNIQUE (round_id, config_id)
);
INSERT INTO "trials" VALUES(1,1,1,0);
INSERT INTO "trials" VALUES(2,2,1,0);
INSERT INTO "trials" VALUES(3,3,3,0);
INSERT INTO "trials" VALUES(4,3,4,1);
INSERT INTO "trials" VALUES(5,4,4,0);
INSERT INTO "trials" VALUES(6,4,3,1);
INSERT INTO "trials" VALUES(7,5,3,0);
INSERT INTO "trials" VALUES(8,5,4,1);
INSERT INTO "trials" VALUES(9,6,4,0);
INSERT INTO "trials" VALUES(10,6,3,1);
INSERT INTO "trials" VALUES(11,7,3,0);
INSERT INTO "trials" VALUES(12,7,4,1);
CREATE TABLE turns (
	contest_id INTEGER NOT NULL, 
	host TEXT NOT NULL, 
	rounds INTEGER NOT NULL, 
	busy_s DOUBLE NOT NULL, 
	faults_in_a_row INTEGER NOT NULL, 
	fault TEXT, 
	retry_at DATETIME, 
	CONSTRAINT pk_turns PRIMARY KEY (contest_id, host), 
	CONSTRAINT fk_turns_contest_id FOREIGN KEY(contest_id) REFERENCES contests (id), 
	CONSTRAINT fk_turns_host FOREIGN KEY(host) REFERENCES hosts (name)
);
INSERT INTO "turns" VALUES(1,'synthetic',2,6.99985000000000079367e-01,0,NULL,NULL);
INSERT INTO "turns" VALUES(2,'synthetic',5,7.033648,0,NULL,NULL);
CREATE INDEX ix_experiments_state ON experiments (state);
CREATE INDEX ix_contests_experiment_id ON contests (experiment_id);
CREATE INDEX ix_configs_fingerprint ON configs (fingerprint);
CREATE INDEX ix_decisions_contest_id ON decisions (contest_id);
CREATE INDEX ix_entries_lane_id ON entries (lane_id);
CREATE UNIQUE INDEX one_live_lease_per_card ON leases (device_id) WHERE released_at IS NULL;
CREATE INDEX ix_trials_config_id ON trials (config_id);
CREATE INDEX ix_assignments_trial_id ON assignments (trial_id);
CREATE INDEX ix_records_lane_id ON records (lane_id);
CREATE UNIQUE INDEX one_current_record_per_lane ON records (lane_id) WHERE state = 'current';
CREATE INDEX ix_attempts_device_id_started_at ON attempts (device_id, started_at);
CREATE INDEX ix_rulings_attempt_id ON rulings (attempt_id);
CREATE UNIQUE INDEX lost_only_once ON rulings (attempt_id) WHERE kind = 'lost';
CREATE TRIGGER attempts_no_update BEFORE UPDATE ON attempts BEGIN SELECT RAISE(ABORT, 'attempts is append-only'); END;
CREATE TRIGGER attempts_no_delete BEFORE DELETE ON attempts BEGIN SELECT RAISE(ABORT, 'attempts is append-only'); END;
CREATE TRIGGER measurements_no_update BEFORE UPDATE ON measurements BEGIN SELECT RAISE(ABORT, 'measurements is append-only'); END;
CREATE TRIGGER measurements_no_delete BEFORE DELETE ON measurements BEGIN SELECT RAISE(ABORT, 'measurements is append-only'); END;
CREATE TRIGGER samples_no_update BEFORE UPDATE ON samples BEGIN SELECT RAISE(ABORT, 'samples is append-only'); END;
CREATE TRIGGER samples_no_delete BEFORE DELETE ON samples BEGIN SELECT RAISE(ABORT, 'samples is append-only'); END;
CREATE TRIGGER rulings_no_update BEFORE UPDATE ON rulings BEGIN SELECT RAISE(ABORT, 'rulings is append-only'); END;
CREATE TRIGGER rulings_no_delete BEFORE DELETE ON rulings BEGIN SELECT RAISE(ABORT, 'rulings is append-only'); END;
CREATE TRIGGER decisions_no_update BEFORE UPDATE ON decisions BEGIN SELECT RAISE(ABORT, 'decisions is append-only'); END;
CREATE TRIGGER decisions_no_delete BEFORE DELETE ON decisions BEGIN SELECT RAISE(ABORT, 'decisions is append-only'); END;
CREATE INDEX ix_jobs_contest_id ON jobs (contest_id);
CREATE INDEX ix_jobs_round_id ON jobs (round_id);
CREATE INDEX ix_jobs_in_flight ON jobs (in_flight);
CREATE INDEX ix_jobs_host_started_at ON jobs (host, started_at);
CREATE INDEX live_jobs ON jobs (host) WHERE ended_at IS NULL;
CREATE UNIQUE INDEX one_live_job_per_round ON jobs (round_id) WHERE ended_at IS NULL;
CREATE TRIGGER answers_no_update BEFORE UPDATE ON answers BEGIN SELECT RAISE(ABORT, 'answers is append-only'); END;
CREATE TRIGGER answers_no_delete BEFORE DELETE ON answers BEGIN SELECT RAISE(ABORT, 'answers is append-only'); END;
CREATE TRIGGER transcripts_no_update BEFORE UPDATE ON transcripts BEGIN SELECT RAISE(ABORT, 'transcripts is append-only'); END;
CREATE TRIGGER transcripts_no_delete BEFORE DELETE ON transcripts BEGIN SELECT RAISE(ABORT, 'transcripts is append-only'); END;
CREATE INDEX ix_imports_content ON imports (content);
CREATE INDEX ix_imports_batch ON imports (batch);
CREATE VIEW records_view AS 
SELECT r.id AS record_id, r.state, r.supersedes, 
    x.id AS experiment, x.name AS experiment_name, c.name AS config, c.fingerprint,
    json_extract(l.fields, '$.card') AS device, json_extract(c.prepared, '$.model.label') AS model,
    json_extract(c.prepared, '$.model.quantisation') AS quantisation, json_extract(c.prepared, '$.build.backend') AS backend,
    json_extract(c.prepared, '$.build.commit') AS build_commit, e.point AS workload,
    CAST(json_extract(l.fields, '$.depth') AS INTEGER) AS depth, l.id AS lane, json_extract(l.fields, '$.metric') AS metric
, json_extract(r.device, '$.arch') AS arch,
    d.value, d.low, d.high, d.opponent, d.gain, d.gain_low, d.gain_high,
    r.set_at, r.retracted_at, r.retraction, c.config AS recipe
FROM records r JOIN decisions d ON d.id = r.decision_id 
    JOIN configs c ON c.id = d.config_id
    JOIN entries e ON e.config_id = c.id AND e.lane_id = d.lane_id
    JOIN lanes l ON l.id = d.lane_id
    JOIN contests k ON k.id = d.contest_id
    JOIN experiments x ON x.id = k.experiment_id;
CREATE VIEW leaderboard_view AS SELECT * FROM records_view WHERE state = 'current';
CREATE VIEW results_view AS 
WITH sound AS (
    SELECT m.id, m.point, t.round_id, t.config_id, c.contest_id
    FROM measurements m
    JOIN attempts a ON a.id = m.attempt_id
    JOIN assignments n ON n.id = a.id
    JOIN trials t ON t.id = n.trial_id
    JOIN configs c ON c.id = t.config_id
    WHERE a.outcome = 'ok'
        AND NOT EXISTS (SELECT 1 FROM rulings u WHERE u.attempt_id = a.id AND u.kind = 'lost')
), loops AS (
    SELECT DISTINCT o.contest_id, o.point, s.prompt_sha256
    FROM samples s JOIN sound o ON o.id = s.measurement_id WHERE s.looped
), spoilt AS (
    SELECT DISTINCT o.id, s.position
    FROM loops p
    JOIN sound o ON o.contest_id = p.contest_id AND o.point = p.point
    JOIN entries e ON e.config_id = o.config_id AND e.point = o.point
    JOIN lanes l ON l.id = e.lane_id
    JOIN samples f ON f.measurement_id = o.id AND f.position = 0
    JOIN samples x ON x.measurement_id = o.id AND x.prompt_sha256 = p.prompt_sha256
    JOIN samples s ON s.measurement_id = o.id
    WHERE s.position = x.position OR s.wave = x.wave
        OR (json_extract(l.fields, '$.metric') = 'first_request_tps' AND (x.position = 0 OR x.wave = f.wave))
), emptied AS (
    SELECT id FROM spoilt GROUP BY id
    HAVING COUNT(*) = (SELECT COUNT(*) FROM samples s WHERE s.measurement_id = spoilt.id)
), unavoidable AS (
    SELECT contest_id, point FROM sound GROUP BY contest_id, point
    HAVING 2 * COUNT(DISTINCT CASE WHEN id NOT IN (SELECT id FROM emptied) THEN round_id END)
        <= COUNT(DISTINCT round_id)
), kept_whole AS (
    SELECT o.id FROM sound o JOIN unavoidable USING (contest_id, point)
    WHERE o.id IN (SELECT id FROM emptied)
), void AS (
    SELECT id FROM emptied WHERE id NOT IN (SELECT id FROM kept_whole)
), dropped AS (
    SELECT id * 4294967296 + position AS sample FROM spoilt
    WHERE id NOT IN (SELECT id FROM kept_whole)
)
SELECT 
    x.id AS experiment, x.name AS experiment_name, c.name AS config, c.fingerprint,
    json_extract(l.fields, '$.card') AS device, json_extract(c.prepared, '$.model.label') AS model,
    json_extract(c.prepared, '$.model.quantisation') AS quantisation, json_extract(c.prepared, '$.build.backend') AS backend,
    json_extract(c.prepared, '$.build.commit') AS build_commit, e.point AS workload,
    CAST(json_extract(l.fields, '$.depth') AS INTEGER) AS depth, l.id AS lane, json_extract(l.fields, '$.metric') AS metric
, d.value, d.low, d.high,
    CASE WHEN d.value IS NULL THEN 0 ELSE (
        SELECT COUNT(*) 
    FROM trials t
    JOIN assignments n ON n.trial_id = t.id
    JOIN attempts a ON a.id = n.id
    JOIN measurements m ON m.attempt_id = a.id AND m.point = e.point
 WHERE t.config_id = c.id AND a.outcome = 'ok' AND NOT EXISTS (
        SELECT 1 FROM rulings u WHERE u.attempt_id = a.id
            AND (u.kind = 'lost' OR u.measurement_id = m.id)
    ) AND m.id NOT IN (SELECT id FROM void)
AND (n.rerun_of IS NULL OR NOT EXISTS (
    SELECT 1 FROM assignments n0
    JOIN attempts a0 ON a0.id = n0.id
    JOIN measurements m0 ON m0.attempt_id = a0.id AND m0.point = m.point
    WHERE n0.trial_id = n.trial_id AND n0.position < n.position AND a0.outcome = 'ok' AND NOT EXISTS (
        SELECT 1 FROM rulings u WHERE u.attempt_id = a0.id
            AND (u.kind = 'lost' OR u.measurement_id = m0.id)
    )
))
    ) END AS trials,
    (
        SELECT CAST(SUM(COALESCE(s.accepted_tokens, 0)) AS DOUBLE PRECISION) / SUM(s.drafted_tokens)
        
    FROM trials t
    JOIN assignments n ON n.trial_id = t.id
    JOIN attempts a ON a.id = n.id
    JOIN measurements m ON m.attempt_id = a.id AND m.point = e.point
 JOIN samples s ON s.measurement_id = m.id
        WHERE t.config_id = c.id AND CAST(d.figure_attempts AS TEXT) LIKE '%"' || a.id || '"%' AND s.drafted_tokens > 0 AND s.measurement_id * 4294967296 + s.position NOT IN (SELECT sample FROM dropped)
    ) AS acceptance,
    c.baseline, d.opponent, d.gain, d.gain_low, d.gain_high, d.verdict, d.reason, d.decided_at
FROM decisions d 
    JOIN configs c ON c.id = d.config_id
    JOIN entries e ON e.config_id = c.id AND e.lane_id = d.lane_id
    JOIN lanes l ON l.id = d.lane_id
    JOIN contests k ON k.id = d.contest_id
    JOIN experiments x ON x.id = k.experiment_id

WHERE d.decided_at = k.concluded_at;
CREATE VIEW attempts_view AS 
SELECT a.id, x.id AS experiment, x.name AS experiment_name, c.name AS config,
    a.device_id, json_extract(k.device, '$.model') AS device, r.number AS round, r.phase,
    COALESCE(lost.kind, superseded.kind, a.outcome) AS state,
    COALESCE(lost.reason, superseded.reason, invalid.reason, a.reason) AS reason,
    a.cause, n.rerun_of, a.started_at, a.duration_s, a.peak_memory_bytes
FROM attempts a 
    JOIN assignments n ON n.id = a.id
    JOIN trials t ON t.id = n.trial_id
    JOIN rounds r ON r.id = t.round_id
    JOIN configs c ON c.id = t.config_id
    JOIN contests k ON k.id = c.contest_id
    JOIN experiments x ON x.id = k.experiment_id

LEFT JOIN rulings lost ON lost.attempt_id = a.id AND lost.kind = 'lost'
LEFT JOIN rulings superseded ON superseded.id = (
    SELECT COALESCE(
        MIN(CASE WHEN u.is_dip THEN u.id END),
        CASE WHEN COUNT(*) = (SELECT COUNT(*) FROM measurements m WHERE m.attempt_id = a.id)
            THEN MIN(u.id) END
    ) FROM rulings u WHERE u.attempt_id = a.id AND u.kind = 'superseded'
)
LEFT JOIN rulings invalid ON invalid.id = (
    SELECT MIN(u.id) FROM rulings u WHERE u.attempt_id = a.id AND u.kind = 'invalid'
);
CREATE VIEW measurements_view AS 
WITH sound AS (
    SELECT m.id, m.point, t.round_id, t.config_id, c.contest_id
    FROM measurements m
    JOIN attempts a ON a.id = m.attempt_id
    JOIN assignments n ON n.id = a.id
    JOIN trials t ON t.id = n.trial_id
    JOIN configs c ON c.id = t.config_id
    WHERE a.outcome = 'ok'
        AND NOT EXISTS (SELECT 1 FROM rulings u WHERE u.attempt_id = a.id AND u.kind = 'lost')
), loops AS (
    SELECT DISTINCT o.contest_id, o.point, s.prompt_sha256
    FROM samples s JOIN sound o ON o.id = s.measurement_id WHERE s.looped
), spoilt AS (
    SELECT DISTINCT o.id, s.position
    FROM loops p
    JOIN sound o ON o.contest_id = p.contest_id AND o.point = p.point
    JOIN entries e ON e.config_id = o.config_id AND e.point = o.point
    JOIN lanes l ON l.id = e.lane_id
    JOIN samples f ON f.measurement_id = o.id AND f.position = 0
    JOIN samples x ON x.measurement_id = o.id AND x.prompt_sha256 = p.prompt_sha256
    JOIN samples s ON s.measurement_id = o.id
    WHERE s.position = x.position OR s.wave = x.wave
        OR (json_extract(l.fields, '$.metric') = 'first_request_tps' AND (x.position = 0 OR x.wave = f.wave))
), emptied AS (
    SELECT id FROM spoilt GROUP BY id
    HAVING COUNT(*) = (SELECT COUNT(*) FROM samples s WHERE s.measurement_id = spoilt.id)
), unavoidable AS (
    SELECT contest_id, point FROM sound GROUP BY contest_id, point
    HAVING 2 * COUNT(DISTINCT CASE WHEN id NOT IN (SELECT id FROM emptied) THEN round_id END)
        <= COUNT(DISTINCT round_id)
), kept_whole AS (
    SELECT o.id FROM sound o JOIN unavoidable USING (contest_id, point)
    WHERE o.id IN (SELECT id FROM emptied)
), void AS (
    SELECT id FROM emptied WHERE id NOT IN (SELECT id FROM kept_whole)
), dropped AS (
    SELECT id * 4294967296 + position AS sample FROM spoilt
    WHERE id NOT IN (SELECT id FROM kept_whole)
)
SELECT m.id AS measurement_id, a.id AS attempt_id, 
    x.id AS experiment, x.name AS experiment_name, c.name AS config, c.fingerprint,
    json_extract(l.fields, '$.card') AS device, json_extract(c.prepared, '$.model.label') AS model,
    json_extract(c.prepared, '$.model.quantisation') AS quantisation, json_extract(c.prepared, '$.build.backend') AS backend,
    json_extract(c.prepared, '$.build.commit') AS build_commit, e.point AS workload,
    CAST(json_extract(l.fields, '$.depth') AS INTEGER) AS depth, l.id AS lane, json_extract(l.fields, '$.metric') AS metric
, a.device_id, r.number AS round, r.phase,
    a.started_at, (
SELECT CASE
    WHEN json_extract(l.fields, '$.metric') = 'ttft_ms' THEN SUM(ttft_ms) / SUM(requests)
    WHEN MAX(tool) = 'llama-bench' THEN AVG(1000 * tokens / NULLIF(ms, 0))
    ELSE 1000 * SUM(tokens) / NULLIF(SUM(ms), 0) END
FROM (
    SELECT MAX(s.tool) AS tool, COUNT(*) AS requests, SUM(s.ttft_ms) AS ttft_ms,
        CAST(SUM(CASE
            WHEN json_extract(l.fields, '$.metric') = 'prefill_tps' THEN s.prompt_tokens
            WHEN json_extract(l.fields, '$.metric') = 'wall_tps' OR s.tool = 'llama-bench' THEN s.output_tokens
            WHEN s.output_tokens > 0 THEN s.output_tokens - 1 ELSE 0
        END) AS DOUBLE PRECISION) AS tokens,
        CASE WHEN MAX(s.wave) IS NULL THEN SUM(CASE json_extract(l.fields, '$.metric')
            WHEN 'prefill_tps' THEN s.prompt_ms
            WHEN 'wall_tps' THEN s.wall_ms
            WHEN 'decode_tps' THEN
                CASE WHEN s.output_tokens > 1 OR s.tool = 'llama-bench' THEN s.decode_ms ELSE 0 END
            ELSE s.wall_ms - s.ttft_ms END
        ) ELSE MAX(1000 * s.started_s + CASE json_extract(l.fields, '$.metric')
            WHEN 'prefill_tps' THEN s.ttft_ms
            WHEN 'decode_tps' THEN s.last_token_ms
            ELSE s.wall_ms END
        ) - MIN(1000 * s.started_s + CASE
            WHEN json_extract(l.fields, '$.metric') IN ('prefill_tps', 'wall_tps') THEN 0 ELSE s.ttft_ms END
        ) END AS ms
    FROM samples s
    WHERE s.measurement_id = m.id AND s.measurement_id * 4294967296 + s.position NOT IN (SELECT sample FROM dropped) AND (
        json_extract(l.fields, '$.metric') <> 'first_request_tps' OR s.position = 0 OR s.wave = (
            SELECT f.wave FROM samples f WHERE f.measurement_id = m.id AND f.position = 0
        )
    )
    GROUP BY COALESCE(s.wave, -1 - s.position)
) grouped
) AS value,
    EXISTS (
        SELECT 1 FROM decisions d WHERE d.contest_id = k.id AND d.decided_at = k.concluded_at
            AND d.config_id = c.id AND d.lane_id = l.id AND CAST(d.figure_attempts AS TEXT) LIKE '%"' || a.id || '"%'
    ) AS in_figure
FROM measurements m JOIN attempts a ON a.id = m.attempt_id 
    JOIN assignments n ON n.id = a.id
    JOIN trials t ON t.id = n.trial_id
    JOIN rounds r ON r.id = t.round_id
    JOIN configs c ON c.id = t.config_id
    JOIN contests k ON k.id = c.contest_id
    JOIN experiments x ON x.id = k.experiment_id

JOIN entries e ON e.config_id = c.id AND e.point = m.point
JOIN lanes l ON l.id = e.lane_id
WHERE a.outcome = 'ok' AND NOT EXISTS (
        SELECT 1 FROM rulings u WHERE u.attempt_id = a.id
            AND (u.kind = 'lost' OR u.measurement_id = m.id)
    ) AND m.id NOT IN (SELECT id FROM void)
AND (n.rerun_of IS NULL OR NOT EXISTS (
    SELECT 1 FROM assignments n0
    JOIN attempts a0 ON a0.id = n0.id
    JOIN measurements m0 ON m0.attempt_id = a0.id AND m0.point = m.point
    WHERE n0.trial_id = n.trial_id AND n0.position < n.position AND a0.outcome = 'ok' AND NOT EXISTS (
        SELECT 1 FROM rulings u WHERE u.attempt_id = a0.id
            AND (u.kind = 'lost' OR u.measurement_id = m0.id)
    )
));
CREATE VIEW samples_view AS 
WITH sound AS (
    SELECT m.id, m.point, t.round_id, t.config_id, c.contest_id
    FROM measurements m
    JOIN attempts a ON a.id = m.attempt_id
    JOIN assignments n ON n.id = a.id
    JOIN trials t ON t.id = n.trial_id
    JOIN configs c ON c.id = t.config_id
    WHERE a.outcome = 'ok'
        AND NOT EXISTS (SELECT 1 FROM rulings u WHERE u.attempt_id = a.id AND u.kind = 'lost')
), loops AS (
    SELECT DISTINCT o.contest_id, o.point, s.prompt_sha256
    FROM samples s JOIN sound o ON o.id = s.measurement_id WHERE s.looped
), spoilt AS (
    SELECT DISTINCT o.id, s.position
    FROM loops p
    JOIN sound o ON o.contest_id = p.contest_id AND o.point = p.point
    JOIN entries e ON e.config_id = o.config_id AND e.point = o.point
    JOIN lanes l ON l.id = e.lane_id
    JOIN samples f ON f.measurement_id = o.id AND f.position = 0
    JOIN samples x ON x.measurement_id = o.id AND x.prompt_sha256 = p.prompt_sha256
    JOIN samples s ON s.measurement_id = o.id
    WHERE s.position = x.position OR s.wave = x.wave
        OR (json_extract(l.fields, '$.metric') = 'first_request_tps' AND (x.position = 0 OR x.wave = f.wave))
), emptied AS (
    SELECT id FROM spoilt GROUP BY id
    HAVING COUNT(*) = (SELECT COUNT(*) FROM samples s WHERE s.measurement_id = spoilt.id)
), unavoidable AS (
    SELECT contest_id, point FROM sound GROUP BY contest_id, point
    HAVING 2 * COUNT(DISTINCT CASE WHEN id NOT IN (SELECT id FROM emptied) THEN round_id END)
        <= COUNT(DISTINCT round_id)
), kept_whole AS (
    SELECT o.id FROM sound o JOIN unavoidable USING (contest_id, point)
    WHERE o.id IN (SELECT id FROM emptied)
), void AS (
    SELECT id FROM emptied WHERE id NOT IN (SELECT id FROM kept_whole)
), dropped AS (
    SELECT id * 4294967296 + position AS sample FROM spoilt
    WHERE id NOT IN (SELECT id FROM kept_whole)
)
SELECT v.measurement_id, s.position, v.attempt_id, v.experiment, v.experiment_name, v.config,
    v.device, v.model, v.quantisation, v.workload, v.depth, v.lane, v.round, v.phase,
    s.tool, s.prompt_class, s.problem_id, s.seed, s.wave, s.started_s,
    s.prompt_tokens, s.cached_tokens, s.output_tokens, s.drafted_tokens, s.accepted_tokens,
    s.prompt_ms, s.decode_ms, s.wall_ms,
    CASE WHEN s.tool = 'llama-server' THEN s.ttft_ms END AS ttft_ms,
    CASE
        WHEN s.tool = 'llama-bench' THEN NULLIF(s.output_tokens, 0)
        WHEN s.output_tokens > 1 THEN s.output_tokens - 1
    END / NULLIF(s.decode_ms, 0) * 1000 AS decode_tps,
    NULLIF(s.prompt_tokens, 0) / NULLIF(s.prompt_ms, 0) * 1000 AS prefill_tps,
    CASE WHEN s.tool = 'llama-server' AND s.output_tokens > 1
        THEN (s.output_tokens - 1) / NULLIF(s.wall_ms - s.ttft_ms, 0) * 1000 END AS after_ttft_tps,
    CASE WHEN s.tool = 'llama-server'
        THEN NULLIF(s.output_tokens, 0) / NULLIF(s.wall_ms, 0) * 1000 END AS wall_tps
FROM (
SELECT m.id AS measurement_id, a.id AS attempt_id, 
    x.id AS experiment, x.name AS experiment_name, c.name AS config, c.fingerprint,
    json_extract(l.fields, '$.card') AS device, json_extract(c.prepared, '$.model.label') AS model,
    json_extract(c.prepared, '$.model.quantisation') AS quantisation, json_extract(c.prepared, '$.build.backend') AS backend,
    json_extract(c.prepared, '$.build.commit') AS build_commit, e.point AS workload,
    CAST(json_extract(l.fields, '$.depth') AS INTEGER) AS depth, l.id AS lane, json_extract(l.fields, '$.metric') AS metric
, a.device_id, r.number AS round, r.phase,
    a.started_at, (
SELECT CASE
    WHEN json_extract(l.fields, '$.metric') = 'ttft_ms' THEN SUM(ttft_ms) / SUM(requests)
    WHEN MAX(tool) = 'llama-bench' THEN AVG(1000 * tokens / NULLIF(ms, 0))
    ELSE 1000 * SUM(tokens) / NULLIF(SUM(ms), 0) END
FROM (
    SELECT MAX(s.tool) AS tool, COUNT(*) AS requests, SUM(s.ttft_ms) AS ttft_ms,
        CAST(SUM(CASE
            WHEN json_extract(l.fields, '$.metric') = 'prefill_tps' THEN s.prompt_tokens
            WHEN json_extract(l.fields, '$.metric') = 'wall_tps' OR s.tool = 'llama-bench' THEN s.output_tokens
            WHEN s.output_tokens > 0 THEN s.output_tokens - 1 ELSE 0
        END) AS DOUBLE PRECISION) AS tokens,
        CASE WHEN MAX(s.wave) IS NULL THEN SUM(CASE json_extract(l.fields, '$.metric')
            WHEN 'prefill_tps' THEN s.prompt_ms
            WHEN 'wall_tps' THEN s.wall_ms
            WHEN 'decode_tps' THEN
                CASE WHEN s.output_tokens > 1 OR s.tool = 'llama-bench' THEN s.decode_ms ELSE 0 END
            ELSE s.wall_ms - s.ttft_ms END
        ) ELSE MAX(1000 * s.started_s + CASE json_extract(l.fields, '$.metric')
            WHEN 'prefill_tps' THEN s.ttft_ms
            WHEN 'decode_tps' THEN s.last_token_ms
            ELSE s.wall_ms END
        ) - MIN(1000 * s.started_s + CASE
            WHEN json_extract(l.fields, '$.metric') IN ('prefill_tps', 'wall_tps') THEN 0 ELSE s.ttft_ms END
        ) END AS ms
    FROM samples s
    WHERE s.measurement_id = m.id AND s.measurement_id * 4294967296 + s.position NOT IN (SELECT sample FROM dropped) AND (
        json_extract(l.fields, '$.metric') <> 'first_request_tps' OR s.position = 0 OR s.wave = (
            SELECT f.wave FROM samples f WHERE f.measurement_id = m.id AND f.position = 0
        )
    )
    GROUP BY COALESCE(s.wave, -1 - s.position)
) grouped
) AS value,
    EXISTS (
        SELECT 1 FROM decisions d WHERE d.contest_id = k.id AND d.decided_at = k.concluded_at
            AND d.config_id = c.id AND d.lane_id = l.id AND CAST(d.figure_attempts AS TEXT) LIKE '%"' || a.id || '"%'
    ) AS in_figure
FROM measurements m JOIN attempts a ON a.id = m.attempt_id 
    JOIN assignments n ON n.id = a.id
    JOIN trials t ON t.id = n.trial_id
    JOIN rounds r ON r.id = t.round_id
    JOIN configs c ON c.id = t.config_id
    JOIN contests k ON k.id = c.contest_id
    JOIN experiments x ON x.id = k.experiment_id

JOIN entries e ON e.config_id = c.id AND e.point = m.point
JOIN lanes l ON l.id = e.lane_id
WHERE a.outcome = 'ok' AND NOT EXISTS (
        SELECT 1 FROM rulings u WHERE u.attempt_id = a.id
            AND (u.kind = 'lost' OR u.measurement_id = m.id)
    ) AND m.id NOT IN (SELECT id FROM void)
AND (n.rerun_of IS NULL OR NOT EXISTS (
    SELECT 1 FROM assignments n0
    JOIN attempts a0 ON a0.id = n0.id
    JOIN measurements m0 ON m0.attempt_id = a0.id AND m0.point = m.point
    WHERE n0.trial_id = n.trial_id AND n0.position < n.position AND a0.outcome = 'ok' AND NOT EXISTS (
        SELECT 1 FROM rulings u WHERE u.attempt_id = a0.id
            AND (u.kind = 'lost' OR u.measurement_id = m0.id)
    )
))
) v JOIN samples s ON s.measurement_id = v.measurement_id
WHERE s.measurement_id * 4294967296 + s.position NOT IN (SELECT sample FROM dropped);
COMMIT;
