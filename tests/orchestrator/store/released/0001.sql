BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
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
INSERT INTO "assignments" VALUES('a9ceaba8b0038',1,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a2a4c90cacff6',2,0,NULL,NULL);
INSERT INTO "assignments" VALUES('aee9111e03af4',3,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a29a1b099d90f',4,1,NULL,NULL);
INSERT INTO "assignments" VALUES('aab8c18cea5b7',5,0,NULL,NULL);
INSERT INTO "assignments" VALUES('ae4760ddbea71',6,1,NULL,NULL);
INSERT INTO "assignments" VALUES('abe98102ec492',7,0,NULL,NULL);
INSERT INTO "assignments" VALUES('ab88ba1d3bcca',8,1,NULL,NULL);
INSERT INTO "assignments" VALUES('adbf8728def3f',9,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a3ae8993da98d',10,1,NULL,NULL);
INSERT INTO "assignments" VALUES('a5e12e87efff4',11,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a253e86520a17',12,1,NULL,NULL);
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
INSERT INTO "attempts" VALUES('a9ceaba8b0038','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 13:50:26.661930',2.18078696999327803496e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.001, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.166, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.195, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.207, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.21, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:41745
');
INSERT INTO "attempts" VALUES('a2a4c90cacff6','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 13:50:26.969489',1.87955072000477230176e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.007, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.145, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.172, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.183, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.183, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:37331
');
INSERT INTO "attempts" VALUES('aee9111e03af4','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 13:50:27.849396',1.61798531999920669477e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.002, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.12, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.146, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.154, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.157, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:36039
');
INSERT INTO "attempts" VALUES('a29a1b099d90f','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 13:50:28.018763',1.93708130000231903977e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.015, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.15, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.178, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.189, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.189, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:38145
');
INSERT INTO "attempts" VALUES('aab8c18cea5b7','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 13:50:28.282747',1.63614750999840907752e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.001, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.118, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.146, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.158, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.159, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:44485
');
INSERT INTO "attempts" VALUES('ae4760ddbea71','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 13:50:28.456292',1.65885512000386370345e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.001, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.123, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.15, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.159, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.162, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:35433
');
INSERT INTO "attempts" VALUES('abe98102ec492','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 13:50:28.693745',1.35505176000151550397e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.001, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.096, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.12, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.128, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.13, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:39025
');
INSERT INTO "attempts" VALUES('ab88ba1d3bcca','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 13:50:28.837960',1.27243572999759635422e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.001, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.084, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.111, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.122, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.123, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:43873
');
INSERT INTO "attempts" VALUES('adbf8728def3f','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 13:50:29.039377',1.52110979000099177937e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.001, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.109, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.136, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.147, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.147, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:41445
');
INSERT INTO "attempts" VALUES('a3ae8993da98d','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 13:50:29.201277',1.69721081999341549817e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.002, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.124, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.153, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.162, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.165, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:46221
');
INSERT INTO "attempts" VALUES('a5e12e87efff4','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 13:50:29.443987',0.177376822000042,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.001, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.121, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.154, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.163, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.17, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:41229
');
INSERT INTO "attempts" VALUES('a253e86520a17','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-25 13:50:29.635018',1.55880223999702138826e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}], "prepared": {"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.003, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.117, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.141, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.151, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.152, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:42755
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
INSERT INTO "configs" VALUES(1,1,'plain','plain','{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": null, "flags": {}, "env": {}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}','5ad3f419f940e3ef',NULL);
INSERT INTO "configs" VALUES(2,1,'typo','plain','{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": null, "flags": {"thraeds": "1"}, "env": {}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}','adda554e248b7e4c','This build has no flag "thraeds". Did you mean "threads"?');
INSERT INTO "configs" VALUES(3,2,'fast','fast','{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": {"path": "/lab/drafter.gguf", "hf": null, "file": null, "revision": null, "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8"}, "flags": {}, "env": {"STAND_IN_TPS": "1500"}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "file_sha256": {}}','7c02f4177459562b',NULL);
INSERT INTO "configs" VALUES(4,2,'record:plain',NULL,'{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": null, "flags": {}, "env": {}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "c10a9805a707940e013f2b7c", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null}, "draft": null, "file_sha256": {}}','5ad3f419f940e3ef',NULL);
CREATE TABLE contests (
	id INTEGER NOT NULL, 
	experiment_id TEXT NOT NULL, 
	device JSON NOT NULL, 
	device_ids JSON NOT NULL, 
	concluded_at DATETIME, 
	CONSTRAINT pk_contests PRIMARY KEY (id), 
	CONSTRAINT fk_contests_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (id)
);
INSERT INTO "contests" VALUES(1,'x4ae785cf','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}','["synthetic-synthetic-gfx906-0"]','2026-12-25 13:50:27.511153');
INSERT INTO "contests" VALUES(2,'x529076a0','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}','["synthetic-synthetic-gfx906-0"]','2026-12-25 13:50:29.822520');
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
INSERT INTO "decisions" VALUES(1,1,'9a02f0907ddcfc18',1,'record','plain takes the empty lane: it has no valid challenger.',9.99992517631587247723e+02,9.897219881292778609e+02,1.01036962633242205814e+03,'["a9ceaba8b0038", "a2a4c90cacff6"]',NULL,NULL,NULL,NULL,'[]',NULL,0,0,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true}',0.0013,'2026-12-25 13:50:27.511153');
INSERT INTO "decisions" VALUES(2,1,'9a02f0907ddcfc18',2,'invalid','typo could not run: This build has no flag "thraeds". Did you mean "threads"?.',NULL,NULL,NULL,'[]',NULL,NULL,NULL,NULL,'[]',NULL,0,0,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true}',0.0013,'2026-12-25 13:50:27.511153');
INSERT INTO "decisions" VALUES(3,2,'9a02f0907ddcfc18',3,'record','fast takes the record from record:plain: +50.1% (+50.0% to +50.2%, 3 pairs).',1.50002368168601242365e+03,1.49742369037593152825e+03,1.50262818738627970563e+03,'["abe98102ec492", "a3ae8993da98d", "a5e12e87efff4"]','record:plain',5.00574267129932803932e-01,4.99640448638224266009e-01,5.01508667105673877628e-01,'["abe98102ec492", "ab88ba1d3bcca", "a3ae8993da98d", "adbf8728def3f", "a5e12e87efff4", "a253e86520a17"]',2.50590426084394842475e-04,2,1,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true}',0.0013,'2026-12-25 13:50:29.822520');
INSERT INTO "decisions" VALUES(4,2,'9a02f0907ddcfc18',4,'reference','record:plain was the config to beat, and fast beat it.',9.99633083509438847592e+02,9.98046513285655805675e+02,1.00122217586524834588e+03,'["ab88ba1d3bcca", "adbf8728def3f", "a253e86520a17"]',NULL,NULL,NULL,NULL,'[]',NULL,0,0,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true}',0.0013,'2026-12-25 13:50:29.822520');
CREATE TABLE devices (
	id TEXT NOT NULL, 
	host TEXT NOT NULL, 
	description JSON NOT NULL, 
	seen_at DATETIME NOT NULL, 
	CONSTRAINT pk_devices PRIMARY KEY (id)
);
INSERT INTO "devices" VALUES('synthetic-synthetic-gfx906-0','synthetic','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}','2026-12-25 13:50:27.627951');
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
INSERT INTO "experiments" VALUES('x4ae785cf','first','done',NULL,'/lab/spec.yaml','rounds: 2
workloads: {mixed: {suite: mixed, tokens: 8, limit: 1}}
name: first
configs: {plain: {}, typo: {flags: {thraeds: 1}}}
builds: {main: {bin: /lab/stand-in}}
models: {target: {path: target.gguf}, drafter: {path: drafter.gguf}}
base: {model: target}
canary: off
devices: []
','{"name": "first", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "plain", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null}], "points": ["mixed"], "only": []}, {"name": "typo", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {"thraeds": "1"}, "env": {}, "cards": null, "keep_history": null}], "points": ["mixed"], "only": []}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps"}], "policy": {"margin": 0.01, "rounds": 2, "promote": true}, "canary_repeats": 0, "budget_s": null, "is_calibration": false}','0.1.0','2026-12-25 13:50:26.363174','2026-12-25 13:50:27.538490');
INSERT INTO "experiments" VALUES('x529076a0','second','done',NULL,'/lab/spec.yaml','rounds: 2
workloads: {mixed: {suite: mixed, tokens: 8, limit: 1}}
name: second
configs: {fast: {draft: drafter, env: {STAND_IN_TPS: 1500}}}
builds: {main: {bin: /lab/stand-in}}
models: {target: {path: target.gguf}, drafter: {path: drafter.gguf}}
base: {model: target}
canary: off
devices: []
','{"name": "second", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "08075fe1b798fc0f3b73dbf4ca58475958328a18b05a818233b850cbd89d56f7"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}, "drafter": {"path": "/lab/drafter.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "fast", "baseline": "fast", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null}, {"selector": null, "build": null, "model": null, "draft": "drafter", "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {"STAND_IN_TPS": "1500"}, "cards": null, "keep_history": null}], "points": ["mixed"], "only": []}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps"}], "policy": {"margin": 0.01, "rounds": 2, "promote": true}, "canary_repeats": 0, "budget_s": null, "is_calibration": false}','0.1.0','2026-12-25 13:50:27.621897','2026-12-25 13:50:29.866051');
CREATE TABLE lanes (
	id TEXT NOT NULL, 
	fields JSON NOT NULL, 
	CONSTRAINT pk_lanes PRIMARY KEY (id)
);
INSERT INTO "lanes" VALUES('9a02f0907ddcfc18','{"version": 1, "card": "Synthetic MI50", "vram_gib": 32, "cards": 1, "weights_sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "prompts": "mixed@1", "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "settings": {}}');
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
INSERT INTO "leases" VALUES(1,'synthetic-synthetic-gfx906-0',1,'2026-12-25 13:50:26.631396','2026-12-25 13:50:26.900148');
INSERT INTO "leases" VALUES(2,'synthetic-synthetic-gfx906-0',2,'2026-12-25 13:50:26.939832','2026-12-25 13:50:27.166473');
INSERT INTO "leases" VALUES(3,'synthetic-synthetic-gfx906-0',3,'2026-12-25 13:50:27.816453','2026-12-25 13:50:28.223345');
INSERT INTO "leases" VALUES(4,'synthetic-synthetic-gfx906-0',4,'2026-12-25 13:50:28.258581','2026-12-25 13:50:28.634807');
INSERT INTO "leases" VALUES(5,'synthetic-synthetic-gfx906-0',5,'2026-12-25 13:50:28.671113','2026-12-25 13:50:28.974705');
INSERT INTO "leases" VALUES(6,'synthetic-synthetic-gfx906-0',6,'2026-12-25 13:50:29.011252','2026-12-25 13:50:29.381339');
INSERT INTO "leases" VALUES(7,'synthetic-synthetic-gfx906-0',7,'2026-12-25 13:50:29.417670','2026-12-25 13:50:29.800093');
CREATE TABLE measurements (
	id INTEGER NOT NULL, 
	attempt_id TEXT NOT NULL, 
	point TEXT NOT NULL, 
	CONSTRAINT pk_measurements PRIMARY KEY (id), 
	CONSTRAINT fk_measurements_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id), 
	CONSTRAINT uq_measurements_attempt_id_point UNIQUE (attempt_id, point)
);
INSERT INTO "measurements" VALUES(1,'a9ceaba8b0038','mixed');
INSERT INTO "measurements" VALUES(2,'a2a4c90cacff6','mixed');
INSERT INTO "measurements" VALUES(3,'aee9111e03af4','mixed');
INSERT INTO "measurements" VALUES(4,'a29a1b099d90f','mixed');
INSERT INTO "measurements" VALUES(5,'aab8c18cea5b7','mixed');
INSERT INTO "measurements" VALUES(6,'ae4760ddbea71','mixed');
INSERT INTO "measurements" VALUES(7,'abe98102ec492','mixed');
INSERT INTO "measurements" VALUES(8,'ab88ba1d3bcca','mixed');
INSERT INTO "measurements" VALUES(9,'adbf8728def3f','mixed');
INSERT INTO "measurements" VALUES(10,'a3ae8993da98d','mixed');
INSERT INTO "measurements" VALUES(11,'a5e12e87efff4','mixed');
INSERT INTO "measurements" VALUES(12,'a253e86520a17','mixed');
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
INSERT INTO "records" VALUES('r81a70472','9a02f0907ddcfc18',1,'superseded',NULL,'{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}','2026-12-25 13:50:27.511153',NULL,NULL);
INSERT INTO "records" VALUES('r3c4f684f','9a02f0907ddcfc18',3,'current','r81a70472','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null}','2026-12-25 13:50:29.822520',NULL,NULL);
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
	timings JSON NOT NULL, 
	CONSTRAINT pk_samples PRIMARY KEY (measurement_id, position), 
	CONSTRAINT fk_samples_measurement_id FOREIGN KEY(measurement_id) REFERENCES measurements (id)
);
INSERT INTO "samples" VALUES(1,0,'chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657',713683445,0,1.95508230000086768995e-01,20,0,0.5,8,7.0057421874999992184e+00,NULL,NULL,NULL,'limit',0,2.67614899985346710309e+00,1.03483100001540151424e+01,1.03483100001540151424e+01,'~','[7, 8]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.005742187499999}');
INSERT INTO "samples" VALUES(2,0,'chat','6db1eacb1c98a2f30e4a99445decbb78d2d14df1658a8aa06eef2e8cfd97e72e',208367845,0,1.72129479999966861214e-01,20,0,0.5,8,6.9943671875,NULL,NULL,NULL,'limit',0,2.13135900048655457794e+00,9.77129900002182694151e+00,9.77129900002182694151e+00,'~','[7, 8]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 6.9943671875}');
INSERT INTO "samples" VALUES(3,0,'chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657',713683445,0,1.46175719999519060365e-01,20,0,0.5,8,4.67042187500000061106e+00,8,4,NULL,'limit',0,1.82866299928718945011e+00,7.07089599927712697535e+00,7.07089599927712697535e+00,'~','[7, 8]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.670421875000001, "draft_n": 8, "draft_n_accepted": 4}');
INSERT INTO "samples" VALUES(4,0,'chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657',713683445,0,1.77944062999813468195e-01,20,0,0.5,8,7.0057421874999992184e+00,NULL,NULL,NULL,'limit',0,2.08024400035355938598e+00,1.00090050000289920717e+01,1.00090050000289920717e+01,'~','[7, 8]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.005742187499999}');
INSERT INTO "samples" VALUES(5,0,'chat','6db1eacb1c98a2f30e4a99445decbb78d2d14df1658a8aa06eef2e8cfd97e72e',208367845,0,1.46366475999457179568e-01,20,0,0.5,8,6.9943671875,NULL,NULL,NULL,'limit',0,3.20004999957745894789e+00,1.06966120001743547618e+01,1.06966120001743547618e+01,'~','[7, 8]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 6.9943671875}');
INSERT INTO "samples" VALUES(6,0,'chat','6db1eacb1c98a2f30e4a99445decbb78d2d14df1658a8aa06eef2e8cfd97e72e',208367845,0,1.50211623999894072767e-01,20,0,0.5,8,4.66932812500000071764e+00,8,4,NULL,'limit',0,2.02904799971292959526e+00,7.44634799957566428929e+00,7.44634799957566428929e+00,'~','[7, 8]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.669328125000001, "draft_n": 8, "draft_n_accepted": 4}');
INSERT INTO "samples" VALUES(7,0,'chat','78fb96b86d52beb013abf73de7daeb3dde5c7f553a806c250c1fafb2b2c952e3',1281837657,0,1.20377471000210789497e-01,20,0,0.5,8,4.66283854166666689167e+00,8,4,NULL,'limit',0,1.7391659994245856069e+00,6.85215599969524191692e+00,6.85215599969524191692e+00,'~','[7, 8]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.662838541666667, "draft_n": 8, "draft_n_accepted": 4}');
INSERT INTO "samples" VALUES(8,0,'chat','78fb96b86d52beb013abf73de7daeb3dde5c7f553a806c250c1fafb2b2c952e3',1281837657,0,1.11543985999560391064e-01,20,0,0.5,8,6.9978671875,NULL,NULL,NULL,'limit',0,2.21499500003119464963e+00,9.91400600014458177611e+00,9.91400600014458177611e+00,'~','[7, 8]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 6.9978671875}');
INSERT INTO "samples" VALUES(9,0,'chat','b5827142a42e466e38e01815e721699534ca784f8930f2b937fbcd6202323ae1',135871031,0,1.35576390000096580479e-01,20,0,0.5,8,7.0030625,NULL,NULL,NULL,'limit',0,2.61615699946560198441e+00,9.94415399964054813608e+00,9.94415399964054813608e+00,'~','[7, 8]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.0030625}');
INSERT INTO "samples" VALUES(10,0,'chat','b5827142a42e466e38e01815e721699534ca784f8930f2b937fbcd6202323ae1',135871031,0,1.53143631999228091444e-01,20,0,0.5,8,4.66827083333333447967e+00,8,4,NULL,'limit',0,2.77049600026657572016e+00,7.82129000072018243372e+00,7.82129000072018243372e+00,'~','[7, 8]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.6682708333333345, "draft_n": 8, "draft_n_accepted": 4}');
INSERT INTO "samples" VALUES(11,0,'chat','21442204f604de49542b4f5cb8cc9bee9177162414daaee4ba20eaf87e14c9a1',777545331,0,1.53826000000663043465e-01,20,0,0.5,8,4.668671875,8,4,NULL,'limit',0,3.40537400006724055856e+00,8.03882699983660131692e+00,8.13665999976365128532e+00,'~','[7, 8]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.668671875, "draft_n": 8, "draft_n_accepted": 4}');
INSERT INTO "samples" VALUES(12,0,'chat','21442204f604de49542b4f5cb8cc9bee9177162414daaee4ba20eaf87e14c9a1',777545331,0,1.41393117000006895978e-01,20,0,0.5,8,7.00678124999999951683e+00,NULL,NULL,NULL,'limit',0,1.74863299980643205344e+00,9.194190000016533304e+00,9.194190000016533304e+00,'~','[7, 8]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.0067812499999995}');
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
COMMIT;
