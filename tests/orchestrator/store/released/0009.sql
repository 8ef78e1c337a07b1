BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0009');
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
	rerun_reason TEXT, by_hand BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_assignments PRIMARY KEY (id), 
	CONSTRAINT fk_assignments_rerun_of FOREIGN KEY(rerun_of) REFERENCES assignments (id), 
	CONSTRAINT fk_assignments_trial_id FOREIGN KEY(trial_id) REFERENCES trials (id)
);
INSERT INTO "assignments" VALUES('a656dfc27a796',1,0,NULL,NULL,0);
INSERT INTO "assignments" VALUES('a95b092ffe05f',2,0,NULL,NULL,0);
INSERT INTO "assignments" VALUES('a9b58856f33e0',3,0,NULL,NULL,0);
INSERT INTO "assignments" VALUES('ac8af10dae499',4,1,NULL,NULL,0);
INSERT INTO "assignments" VALUES('aebd107f10653',5,0,NULL,NULL,0);
INSERT INTO "assignments" VALUES('a69bbc3efe416',6,1,NULL,NULL,0);
INSERT INTO "assignments" VALUES('a19df5a5a36b8',7,0,NULL,NULL,0);
INSERT INTO "assignments" VALUES('a0d8cdad44a6d',8,0,NULL,NULL,0);
INSERT INTO "assignments" VALUES('a6f98062fc6a7',9,0,NULL,NULL,0);
INSERT INTO "assignments" VALUES('ad234aee18362',10,1,NULL,NULL,0);
INSERT INTO "assignments" VALUES('a4b61c3187265',11,0,NULL,NULL,0);
INSERT INTO "assignments" VALUES('a4b1b3c939f32',12,1,NULL,NULL,0);
INSERT INTO "assignments" VALUES('a66acf0bd2cce',13,0,NULL,NULL,0);
INSERT INTO "assignments" VALUES('a52c2089c354f',14,1,NULL,NULL,0);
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
	log TEXT NOT NULL, slowed_by_heat BOOLEAN DEFAULT 0 NOT NULL, killed BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_attempts PRIMARY KEY (id), 
	CONSTRAINT ck_attempts_outcome CHECK (outcome IN ('ok', 'rejected', 'failed')), 
	CONSTRAINT fk_attempts_device_id FOREIGN KEY(device_id) REFERENCES devices (id), 
	CONSTRAINT fk_attempts_id FOREIGN KEY(id) REFERENCES assignments (id)
);
INSERT INTO "attempts" VALUES('a656dfc27a796','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:24.393362',2.17185613997571635991e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.14354901999467984}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.008, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.157, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.191, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.205, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.213, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:44843
',0,0);
INSERT INTO "attempts" VALUES('a95b092ffe05f','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:24.754869',2.80856675002723932266e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.1403064740006812}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.007, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.163, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.244, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.26, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.271, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:54575
',0,0);
INSERT INTO "attempts" VALUES('a9b58856f33e0','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:28.022308',2.6527038199856178835e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.09264067400363274}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.042, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.146, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.235, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.245, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.259, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:43547
',0,0);
INSERT INTO "attempts" VALUES('ac8af10dae499','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:28.349217',2.90541801994550041854e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.16053839300002437}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.014, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.185, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.245, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.26, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.284, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:40457
',0,0);
INSERT INTO "attempts" VALUES('aebd107f10653','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:28.824155',2.51743123000778723508e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.13896282699715812}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.01, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.165, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.219, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.238, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.247, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:60503
',0,0);
INSERT INTO "attempts" VALUES('a69bbc3efe416','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:29.113806',2.80629573004262056201e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.11355077500047628}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.016, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.136, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.25, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.265, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.272, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:58521
',0,0);
INSERT INTO "attempts" VALUES('a19df5a5a36b8','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:29.497814',1.89515026999288238584e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.10452132000500569}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.008, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.127, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.183, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:32785
',0,0);
INSERT INTO "attempts" VALUES('a0d8cdad44a6d','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:29.793807',3.27141486995969898998e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.09526012199785328}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.004, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.125, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.325, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:55589
',0,0);
INSERT INTO "attempts" VALUES('a6f98062fc6a7','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:30.196775',1.90673051998601295053e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.06463802100188332}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.006, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.083, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.166, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.18, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.185, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:54169
',0,0);
INSERT INTO "attempts" VALUES('ad234aee18362','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:30.428864',2.19117638000170700252e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.11402069099858636}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.008, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.129, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.188, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.2, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.211, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:40559
',0,0);
INSERT INTO "attempts" VALUES('a4b61c3187265','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:30.760911',1.60252096997282933443e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.07639393200224731}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.007, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.089, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.132, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.147, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.155, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:50129
',0,0);
INSERT INTO "attempts" VALUES('a4b1b3c939f32','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:30.937799',2.27775633000419475138e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.0671200310025597}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.004, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.085, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.204, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.213, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.224, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:59187
',0,0);
INSERT INTO "attempts" VALUES('a66acf0bd2cce','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:31.235566',1.846465180060476996e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.06803056100034155}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.002, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.076, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.166, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.174, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.177, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:58687
',0,0);
INSERT INTO "attempts" VALUES('a52c2089c354f','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2027-01-01 09:20:31.447188',2.5718030400457791984e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": [], "load_s": 0.14742284100066172}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.015, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.175, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.228, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.24, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.251, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:40829
',0,0);
CREATE TABLE configs (
	id INTEGER NOT NULL, 
	contest_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	baseline TEXT, 
	config JSON NOT NULL, 
	prepared JSON, 
	fingerprint TEXT, 
	refusal TEXT, is_gone BOOLEAN DEFAULT 0 NOT NULL, role TEXT DEFAULT 'challenger' NOT NULL, points JSON DEFAULT '[]' NOT NULL, origin JSON DEFAULT '{}' NOT NULL, first_round INTEGER DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_configs PRIMARY KEY (id), 
	CONSTRAINT fk_configs_contest_id FOREIGN KEY(contest_id) REFERENCES contests (id), 
	CONSTRAINT uq_configs_contest_id_name UNIQUE (contest_id, name)
);
INSERT INTO "configs" VALUES(1,1,'plain','plain','{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": null, "flags": {}, "env": {}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}','37a8cd5d7098b123',NULL,0,'baseline','["mixed"]','{"family": "plain", "swept": {}, "matrix": null, "side": null, "record": null, "is_probe": false, "commit": null}',0);
INSERT INTO "configs" VALUES(2,1,'typo','plain','{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": null, "flags": {"thraeds": "1"}, "env": {}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}','66a73f28fd15fdba','This build has no flag "thraeds". Did you mean "threads"?',0,'challenger','["mixed"]','{"family": "typo", "swept": {}, "matrix": null, "side": null, "record": null, "is_probe": false, "commit": null}',0);
INSERT INTO "configs" VALUES(3,2,'fast','fast','{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": {"path": "/lab/drafter.gguf", "hf": null, "file": null, "revision": null, "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8"}, "flags": {}, "env": {"STAND_IN_TPS": "1500"}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}','ffa37ccbbd1910f9',NULL,0,'baseline','["mixed"]','{"family": "fast", "swept": {}, "matrix": null, "side": null, "record": null, "is_probe": false, "commit": null}',0);
INSERT INTO "configs" VALUES(4,2,'record:plain',NULL,'{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": null, "flags": {}, "env": {}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}','37a8cd5d7098b123',NULL,0,'holder','[]','{"family": null, "swept": {}, "matrix": null, "side": null, "record": null, "is_probe": false, "commit": null}',0);
CREATE TABLE contests (
	id INTEGER NOT NULL, 
	experiment_id TEXT NOT NULL, 
	device JSON NOT NULL, 
	device_ids JSON NOT NULL, 
	concluded_at DATETIME, heat TEXT DEFAULT 'cooled' NOT NULL, opening_rounds INTEGER DEFAULT '3' NOT NULL, version INTEGER DEFAULT '0' NOT NULL, extensions JSON DEFAULT '[]' NOT NULL, 
	CONSTRAINT pk_contests PRIMARY KEY (id), 
	CONSTRAINT fk_contests_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (id)
);
INSERT INTO "contests" VALUES(1,'x590815cf','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}','["synthetic-synthetic-gfx906-0"]','2027-01-01 09:20:25.523372','cooled',3,9,'[]');
INSERT INTO "contests" VALUES(2,'xf05c6fa0','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}','["synthetic-synthetic-gfx906-0"]','2027-01-01 09:20:31.771597','cooled',3,27,'[]');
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
	decided_at DATETIME NOT NULL, barred BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_decisions PRIMARY KEY (id), 
	CONSTRAINT fk_decisions_config_id FOREIGN KEY(config_id) REFERENCES configs (id), 
	CONSTRAINT fk_decisions_contest_id FOREIGN KEY(contest_id) REFERENCES contests (id), 
	CONSTRAINT fk_decisions_lane_id FOREIGN KEY(lane_id) REFERENCES lanes (id)
);
INSERT INTO "decisions" VALUES(1,1,'9a02f0907ddcfc18',1,'record','plain takes the empty lane: it has no valid challenger. As the lane''s first holder it is the reference, so its output is taken on trust.',9.99992517631587247723e+02,9.897219881292778609e+02,1.01036962633242205814e+03,'["a656dfc27a796", "a95b092ffe05f"]',NULL,NULL,NULL,NULL,'[]',NULL,0,0,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}',0.0013,'2027-01-01 09:20:25.523372',0);
INSERT INTO "decisions" VALUES(2,1,'9a02f0907ddcfc18',2,'invalid','typo could not run: This build has no flag "thraeds". Did you mean "threads"?',NULL,NULL,NULL,'[]',NULL,NULL,NULL,NULL,'[]',NULL,0,0,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}',0.0013,'2027-01-01 09:20:25.523372',0);
INSERT INTO "decisions" VALUES(3,2,'9a02f0907ddcfc18',3,'record','fast takes the record from record:plain: +50.0% (+49.5% to +50.4%, 3 pairs). Its output is within rounding of that of plain (KL 0.0000).',1.49938707928361804984e+03,1.49764154439034814455e+03,1.50113464863705326022e+03,'["a6f98062fc6a7", "a4b1b3c939f32", "a66acf0bd2cce"]','record:plain',4.99765430834294144268e-01,4.95058070959522034115e-01,5.04487612365442705808e-01,'["a6f98062fc6a7", "ad234aee18362", "a4b1b3c939f32", "a4b61c3187265", "a66acf0bd2cce", "a52c2089c354f"]',1.26549622490838950712e-03,2,1,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}',0.0013,'2027-01-01 09:20:31.771597',0);
INSERT INTO "decisions" VALUES(4,2,'9a02f0907ddcfc18',4,'reference','record:plain was the config to beat, and fast beat it.',9.99747726182442193049e+02,9.97528908483220789083e+02,1.0019714792293417531e+03,'["ad234aee18362", "a4b61c3187265", "a52c2089c354f"]',NULL,NULL,NULL,NULL,'[]',NULL,0,0,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}',0.0013,'2027-01-01 09:20:31.771597',0);
CREATE TABLE devices (
	id TEXT NOT NULL, 
	host TEXT NOT NULL, 
	description JSON NOT NULL, 
	seen_at DATETIME NOT NULL, quarantined_until DATETIME, quarantine_reason TEXT, pardoned_at DATETIME, 
	CONSTRAINT pk_devices PRIMARY KEY (id)
);
INSERT INTO "devices" VALUES('synthetic-synthetic-gfx906-0','synthetic','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}','2027-01-01 09:20:26.513581',NULL,NULL,NULL);
CREATE TABLE entries (
	config_id INTEGER NOT NULL, 
	point TEXT NOT NULL, 
	lane_id TEXT NOT NULL, origin JSON DEFAULT '{}' NOT NULL, 
	CONSTRAINT pk_entries PRIMARY KEY (config_id, point), 
	CONSTRAINT fk_entries_config_id FOREIGN KEY(config_id) REFERENCES configs (id), 
	CONSTRAINT fk_entries_lane_id FOREIGN KEY(lane_id) REFERENCES lanes (id)
);
INSERT INTO "entries" VALUES(1,'mixed','9a02f0907ddcfc18','{"workload": "mixed", "swept": {}}');
INSERT INTO "entries" VALUES(2,'mixed','9a02f0907ddcfc18','{"workload": "mixed", "swept": {}}');
INSERT INTO "entries" VALUES(3,'mixed','9a02f0907ddcfc18','{"workload": "mixed", "swept": {}}');
INSERT INTO "entries" VALUES(4,'mixed','9a02f0907ddcfc18','{"workload": "mixed", "swept": {}}');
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
INSERT INTO "experiments" VALUES('x590815cf','first','done',NULL,'/lab/spec.yaml','rounds: 2
workloads: {mixed: {suite: mixed, tokens: 8, limit: 1}}
name: first
configs: {plain: {}, typo: {flags: {thraeds: 1}}}
builds: {main: {bin: /lab/stand-in}}
models: {target: {path: target.gguf}, drafter: {path: drafter.gguf}}
base: {model: target}
canary: off
devices: []
','{"name": "first", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "plain", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "plain", "swept": {}, "matrix": null, "side": null}, {"name": "typo", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {"thraeds": "1"}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "typo", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "is_recheck": false, "is_sustained": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}, "strategy": "grid", "search": null, "bisect": null, "watch": null, "note": null}','0.2.0','2027-01-01 09:20:23.770044','2027-01-01 09:20:25.620424');
INSERT INTO "experiments" VALUES('x76d35ec6','nightly','done',NULL,'','','{"name": "nightly", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "base": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "head": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "plain", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "plain", "swept": {}, "matrix": null, "side": null}, {"name": "typo", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {"thraeds": "1"}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "typo", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "is_recheck": false, "is_sustained": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}, "strategy": "grid", "search": null, "bisect": null, "watch": "w32589bfb", "note": null}','0.2.0','2027-01-01 09:20:25.969413','2027-01-01 09:20:25.973097');
INSERT INTO "experiments" VALUES('x8adbf184','nightly','done',NULL,'','','{"name": "nightly", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "base": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "head": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "plain", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "plain", "swept": {}, "matrix": null, "side": null}, {"name": "typo", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {"thraeds": "1"}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "typo", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "is_recheck": false, "is_sustained": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}, "strategy": "grid", "search": null, "bisect": null, "watch": "w32589bfb", "note": null}','0.2.0','2027-01-01 09:20:25.986826','2027-01-01 09:20:26.004631');
INSERT INTO "experiments" VALUES('x4f4a0ed8','nightly','done',NULL,'','','{"name": "nightly", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "base": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "head": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "plain", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "plain", "swept": {}, "matrix": null, "side": null}, {"name": "typo", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {"thraeds": "1"}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "typo", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "is_recheck": false, "is_sustained": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}, "strategy": "grid", "search": null, "bisect": null, "watch": "w32589bfb", "note": null}','0.2.0','2027-01-01 09:20:26.011436','2027-01-01 09:20:26.012592');
INSERT INTO "experiments" VALUES('x867578a7','nightly','done',NULL,'','','{"name": "nightly", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "base": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "head": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "plain", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "plain", "swept": {}, "matrix": null, "side": null}, {"name": "typo", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {"thraeds": "1"}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "typo", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "is_recheck": false, "is_sustained": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}, "strategy": "grid", "search": null, "bisect": null, "watch": "w32589bfb", "note": null}','0.2.0','2027-01-01 09:20:26.037948','2027-01-01 09:20:26.043135');
INSERT INTO "experiments" VALUES('x4b65f4d3','nightly','done',NULL,'','','{"name": "nightly", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "base": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "head": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "plain", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "plain", "swept": {}, "matrix": null, "side": null}, {"name": "typo", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {"thraeds": "1"}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "typo", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "is_recheck": false, "is_sustained": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}, "strategy": "grid", "search": null, "bisect": null, "watch": "w32589bfb", "note": null}','0.2.0','2027-01-01 09:20:26.045220','2027-01-01 09:20:26.054301');
INSERT INTO "experiments" VALUES('x9afebd02','nightly','done',NULL,'','','{"name": "nightly", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "base": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "head": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "plain", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "plain", "swept": {}, "matrix": null, "side": null}, {"name": "typo", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {"thraeds": "1"}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "typo", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "is_recheck": false, "is_sustained": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}, "strategy": "grid", "search": null, "bisect": null, "watch": "w32589bfb", "note": null}','0.2.0','2027-01-01 09:20:26.056611','2027-01-01 09:20:26.057528');
INSERT INTO "experiments" VALUES('x3ce21754','nightly','done',NULL,'','','{"name": "nightly", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "base": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "head": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "plain", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "plain", "swept": {}, "matrix": null, "side": null}, {"name": "typo", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {"thraeds": "1"}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "typo", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "is_recheck": false, "is_sustained": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}, "strategy": "grid", "search": null, "bisect": null, "watch": "w32589bfb", "note": null}','0.2.0','2027-01-01 09:20:26.068082','2027-01-01 09:20:26.069010');
INSERT INTO "experiments" VALUES('xf4100d80','nightly','done',NULL,'','','{"name": "nightly", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "base": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "head": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "plain", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "plain", "swept": {}, "matrix": null, "side": null}, {"name": "typo", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {"thraeds": "1"}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "typo", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "is_recheck": false, "is_sustained": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}, "strategy": "grid", "search": null, "bisect": null, "watch": "w32589bfb", "note": null}','0.2.0','2027-01-01 09:20:26.079255','2027-01-01 09:20:26.080469');
INSERT INTO "experiments" VALUES('xf05c6fa0','second','done',NULL,'/lab/spec.yaml','rounds: 2
workloads: {mixed: {suite: mixed, tokens: 8, limit: 1}}
name: second
configs: {fast: {draft: drafter, env: {STAND_IN_TPS: 1500}}}
builds: {main: {bin: /lab/stand-in}}
models: {target: {path: target.gguf}, drafter: {path: drafter.gguf}}
base: {model: target}
canary: off
devices: []
','{"name": "second", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}, "drafter": {"path": "/lab/drafter.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "fast", "baseline": "fast", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": "drafter", "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {"STAND_IN_TPS": "1500"}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "fast", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "is_recheck": false, "is_sustained": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}, "strategy": "grid", "search": null, "bisect": null, "watch": null, "note": null}','0.2.0','2027-01-01 09:20:26.312237','2027-01-01 09:20:31.846525');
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
INSERT INTO "hosts" VALUES('synthetic',NULL,'["synthetic-synthetic-gfx906-0"]','host',0,NULL,'2027-01-01 09:20:28.402964');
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
INSERT INTO "jobs" VALUES('jcbc98cffa2aa64ea',1,NULL,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2027-01-01 09:20:24.087571','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',52483.650164747,'2027-01-01 09:20:24.301155','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j4fb3329790fe0208',1,1,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2027-01-01 09:20:24.354693','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',52483.917016376,'2027-01-01 09:20:24.672578','done',NULL,NULL);
INSERT INTO "jobs" VALUES('jb1725519e685471e',1,2,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2027-01-01 09:20:24.743588','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',52484.305914958,'2027-01-01 09:20:25.083121','done',NULL,NULL);
INSERT INTO "jobs" VALUES('je583102b9a1d2cff',2,NULL,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2027-01-01 09:20:26.843344','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',52486.40567397,'2027-01-01 09:20:26.989642','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j591a82f6c23a5d93',2,NULL,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2027-01-01 09:20:27.098987','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',52486.661313869,'2027-01-01 09:20:27.188500','done',NULL,NULL);
INSERT INTO "jobs" VALUES('jef53266c34afc8f4',2,3,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2027-01-01 09:20:27.951823','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',52487.514146366,'2027-01-01 09:20:28.715103','done',NULL,NULL);
INSERT INTO "jobs" VALUES('jc10ef81a79927b47',2,4,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2027-01-01 09:20:28.804534','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',52488.36686,'2027-01-01 09:20:29.464031','done',NULL,NULL);
INSERT INTO "jobs" VALUES('jfa17d6d1947d755d',2,5,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2027-01-01 09:20:29.493580','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',52489.055907292,'2027-01-01 09:20:29.731674','done',NULL,NULL);
INSERT INTO "jobs" VALUES('jec47e8fc8a6aab10',2,6,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2027-01-01 09:20:29.780319','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',52489.342643913,'2027-01-01 09:20:30.164752','done',NULL,NULL);
INSERT INTO "jobs" VALUES('jc3980ec2b39aef8b',2,7,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2027-01-01 09:20:30.189434','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',52489.751754909,'2027-01-01 09:20:30.689162','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j94171e4a4a755dcf',2,8,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2027-01-01 09:20:30.745267','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',52490.307590613,'2027-01-01 09:20:31.202810','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j6a6940010db2ac91',2,9,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2027-01-01 09:20:31.226648','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',52490.788973376,'2027-01-01 09:20:31.737598','done',NULL,NULL);
CREATE TABLE lanes (
	id TEXT NOT NULL, 
	fields JSON NOT NULL, 
	CONSTRAINT pk_lanes PRIMARY KEY (id)
);
INSERT INTO "lanes" VALUES('9a02f0907ddcfc18','{"version": 1, "card": "Synthetic MI50", "vram_gib": 32, "cards": 1, "weights_sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "prompts": "mixed@1", "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "settings": {}, "prompt_tokens": null, "per_round": null, "filler_version": null, "sustained": false}');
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
INSERT INTO "leases" VALUES(1,'synthetic-synthetic-gfx906-0',1,'2027-01-01 09:20:24.355754','2027-01-01 09:20:24.669086');
INSERT INTO "leases" VALUES(2,'synthetic-synthetic-gfx906-0',2,'2027-01-01 09:20:24.744694','2027-01-01 09:20:25.082686');
INSERT INTO "leases" VALUES(3,'synthetic-synthetic-gfx906-0',3,'2027-01-01 09:20:27.962803','2027-01-01 09:20:28.701488');
INSERT INTO "leases" VALUES(4,'synthetic-synthetic-gfx906-0',4,'2027-01-01 09:20:28.805555','2027-01-01 09:20:29.463750');
INSERT INTO "leases" VALUES(5,'synthetic-synthetic-gfx906-0',5,'2027-01-01 09:20:29.494831','2027-01-01 09:20:29.731425');
INSERT INTO "leases" VALUES(6,'synthetic-synthetic-gfx906-0',6,'2027-01-01 09:20:29.781084','2027-01-01 09:20:30.164626');
INSERT INTO "leases" VALUES(7,'synthetic-synthetic-gfx906-0',7,'2027-01-01 09:20:30.194727','2027-01-01 09:20:30.688901');
INSERT INTO "leases" VALUES(8,'synthetic-synthetic-gfx906-0',8,'2027-01-01 09:20:30.750389','2027-01-01 09:20:31.202429');
INSERT INTO "leases" VALUES(9,'synthetic-synthetic-gfx906-0',9,'2027-01-01 09:20:31.227887','2027-01-01 09:20:31.737460');
CREATE TABLE measurements (
	id INTEGER NOT NULL, 
	attempt_id TEXT NOT NULL, 
	point TEXT NOT NULL, peak_memory_bytes BIGINT, 
	CONSTRAINT pk_measurements PRIMARY KEY (id), 
	CONSTRAINT fk_measurements_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id), 
	CONSTRAINT uq_measurements_attempt_id_point UNIQUE (attempt_id, point)
);
INSERT INTO "measurements" VALUES(1,'a656dfc27a796','mixed',4294967296);
INSERT INTO "measurements" VALUES(2,'a95b092ffe05f','mixed',4294967296);
INSERT INTO "measurements" VALUES(3,'a9b58856f33e0','mixed',4294967296);
INSERT INTO "measurements" VALUES(4,'ac8af10dae499','mixed',4294967296);
INSERT INTO "measurements" VALUES(5,'aebd107f10653','mixed',4294967296);
INSERT INTO "measurements" VALUES(6,'a69bbc3efe416','mixed',4294967296);
INSERT INTO "measurements" VALUES(7,'a6f98062fc6a7','mixed',4294967296);
INSERT INTO "measurements" VALUES(8,'ad234aee18362','mixed',4294967296);
INSERT INTO "measurements" VALUES(9,'a4b61c3187265','mixed',4294967296);
INSERT INTO "measurements" VALUES(10,'a4b1b3c939f32','mixed',4294967296);
INSERT INTO "measurements" VALUES(11,'a66acf0bd2cce','mixed',4294967296);
INSERT INTO "measurements" VALUES(12,'a52c2089c354f','mixed',4294967296);
CREATE TABLE outputs (
	attempt_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	agreement JSON NOT NULL, 
	replies JSON NOT NULL, 
	CONSTRAINT pk_outputs PRIMARY KEY (attempt_id, position), 
	CONSTRAINT fk_outputs_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id)
);
INSERT INTO "outputs" VALUES('a19df5a5a36b8',0,'{"divergences": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "gaps": [null, null, null, null, null, null, null, null]}','[{"prompt_ids": [77, 121, 32, 102, 97, 116, 104, 101, 114, 32, 116, 117, 114, 110, 115, 32, 115, 101, 118, 101, 110, 116, 121, 32, 110, 101, 120, 116, 32, 109, 111, 110, 116, 104, 32, 97, 110, 100, 32, 105, 110, 115, 105, 115, 116, 115, 32, 104, 101, 32, 119, 97, 110, 116, 115, 32, 110, 111, 116, 104, 105, 110, 103, 46, 32, 66, 114, 97, 105, 110, 115, 116, 111, 114, 109, 32, 115, 111, 109, 101, 32, 116, 104, 111, 117, 103, 104, 116, 102, 117, 108, 32, 103, 105, 102, 116, 115, 32, 119, 105, 116, 104, 32, 109, 101, 32, 97, 110, 100, 32, 115, 97, 121, 32, 119, 104, 121, 32, 101, 97, 99, 104, 32, 109, 105, 103, 104, 116, 32, 108, 97, 110, 100, 46], "token_ids": [112, 105, 112, 118, 105, 110, 115, 99, 111, 110, 98, 105, 109, 112, 112, 109, 121, 113, 110, 104, 112, 117, 106, 116, 99, 117, 98, 120, 117, 97, 103, 98], "stretches": [{"start": 0, "likeliest": [[[112, -1.0], [113, -1.01]], [[105, -1.0], [106, -1.01]], [[112, -1.0], [113, -1.01]], [[118, -1.0], [119, -1.01]], [[105, -1.0], [106, -1.01]], [[110, -1.0], [111, -1.01]], [[115, -1.0], [116, -1.01]], [[99, -1.0], [100, -1.01]], [[111, -1.0], [112, -1.01]], [[110, -1.0], [111, -1.01]], [[98, -1.0], [99, -1.01]], [[105, -1.0], [106, -1.01]], [[109, -1.0], [110, -1.01]], [[112, -1.0], [113, -1.01]], [[112, -1.0], [113, -1.01]], [[109, -1.0], [110, -1.01]], [[121, -1.0], [122, -1.01]], [[113, -1.0], [114, -1.01]], [[110, -1.0], [111, -1.01]], [[104, -1.0], [105, -1.01]], [[112, -1.0], [113, -1.01]], [[117, -1.0], [118, -1.01]], [[106, -1.0], [107, -1.01]], [[116, -1.0], [117, -1.01]], [[99, -1.0], [100, -1.01]], [[117, -1.0], [118, -1.01]], [[98, -1.0], [99, -1.01]], [[120, -1.0], [121, -1.01]], [[117, -1.0], [118, -1.01]], [[97, -1.0], [98, -1.01]], [[103, -1.0], [104, -1.01]], [[98, -1.0], [99, -1.01]]]}]}]');
INSERT INTO "outputs" VALUES('a0d8cdad44a6d',0,'{"divergences": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "gaps": [null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]}','[]');
CREATE TABLE preparations (
	config_id INTEGER NOT NULL, 
	host TEXT NOT NULL, 
	refusal TEXT, 
	answer JSON NOT NULL, 
	CONSTRAINT pk_preparations PRIMARY KEY (config_id, host), 
	CONSTRAINT fk_preparations_config_id FOREIGN KEY(config_id) REFERENCES configs (id), 
	CONSTRAINT fk_preparations_host FOREIGN KEY(host) REFERENCES hosts (name)
);
INSERT INTO "preparations" VALUES(1,'synthetic',NULL,'{"config_id": 1, "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "refusal": null, "is_gone": false}');
INSERT INTO "preparations" VALUES(2,'synthetic','This build has no flag "thraeds". Did you mean "threads"?','{"config_id": 2, "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "refusal": "This build has no flag \"thraeds\". Did you mean \"threads\"?", "is_gone": false}');
INSERT INTO "preparations" VALUES(3,'synthetic',NULL,'{"config_id": 3, "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "refusal": null, "is_gone": false}');
INSERT INTO "preparations" VALUES(4,'synthetic',NULL,'{"config_id": 4, "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "refusal": null, "is_gone": false}');
CREATE TABLE records (
	id TEXT NOT NULL, 
	lane_id TEXT NOT NULL, 
	decision_id INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	supersedes TEXT, 
	device JSON NOT NULL, 
	set_at DATETIME NOT NULL, 
	retracted_at DATETIME, 
	retraction TEXT, output JSON, stale_at DATETIME, stale_reason TEXT, last_run JSON, survey JSON, 
	CONSTRAINT pk_records PRIMARY KEY (id), 
	CONSTRAINT ck_records_state CHECK (state IN ('current', 'superseded', 'retracted', 'stale')), 
	CONSTRAINT fk_records_decision_id FOREIGN KEY(decision_id) REFERENCES decisions (id), 
	CONSTRAINT fk_records_lane_id FOREIGN KEY(lane_id) REFERENCES lanes (id), 
	CONSTRAINT fk_records_supersedes FOREIGN KEY(supersedes) REFERENCES records (id)
);
INSERT INTO "records" VALUES('r39e84f42','9a02f0907ddcfc18',1,'superseded',NULL,'{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}','2027-01-01 09:20:25.523372',NULL,NULL,'{"state": "first", "quality": null, "anchor": {"id": "a19df5a5a36b8/0", "name": "plain", "floor": 0.0, "wide_gaps": 0.0, "positions": 8, "weights_sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}}',NULL,NULL,'{"at": "2027-01-01T09:20:31.771597Z", "experiment": "xf05c6fa0", "value": 999.7477261824422, "low": 997.5289084832208, "high": 1001.9714792293418, "device": {"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}, "prepared": {"build": {"key": "f90b3c82eb9b55780f7cd220", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}}',NULL);
INSERT INTO "records" VALUES('rd48853e0','9a02f0907ddcfc18',3,'current','r39e84f42','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}','2027-01-01 09:20:31.771597',NULL,NULL,'{"state": "passed", "quality": {"kl": 0.0, "same_top_token": 1.0, "floor": 0.0, "reference": "plain", "positions": 32}, "anchor": {"id": "a19df5a5a36b8/0", "name": "plain", "floor": 0.0, "wide_gaps": 0.0, "positions": 8, "weights_sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}}',NULL,NULL,NULL,NULL);
CREATE TABLE rounds (
	id INTEGER NOT NULL, 
	contest_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	phase TEXT NOT NULL, 
	device_ids JSON NOT NULL, 
	lanes JSON NOT NULL, 
	duels JSON NOT NULL, tasks JSON DEFAULT '[]' NOT NULL, 
	CONSTRAINT pk_rounds PRIMARY KEY (id), 
	CONSTRAINT fk_rounds_contest_id FOREIGN KEY(contest_id) REFERENCES contests (id), 
	CONSTRAINT uq_rounds_contest_id_number UNIQUE (contest_id, number)
);
INSERT INTO "rounds" VALUES(1,1,0,'race','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[]','[]');
INSERT INTO "rounds" VALUES(2,1,1,'race','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[]','[]');
INSERT INTO "rounds" VALUES(3,2,0,'race','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[]','[]');
INSERT INTO "rounds" VALUES(4,2,1,'race','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[]','[]');
INSERT INTO "rounds" VALUES(5,2,2,'check','["synthetic-synthetic-gfx906-0"]','[]','[]','[{"kind": "reference", "config": "record:plain", "lane": "9a02f0907ddcfc18", "anchor": null, "prompt": null}]');
INSERT INTO "rounds" VALUES(6,2,3,'check','["synthetic-synthetic-gfx906-0"]','[]','[]','[{"kind": "check", "config": "fast", "lane": "9a02f0907ddcfc18", "anchor": {"id": "a19df5a5a36b8/0", "name": "plain", "floor": 0.0, "wide_gaps": 0.0, "positions": 8, "weights_sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "prompt": null}]');
INSERT INTO "rounds" VALUES(7,2,4,'confirm','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[{"lane": "9a02f0907ddcfc18", "challenger": "fast", "incumbent": "record:plain"}]','[]');
INSERT INTO "rounds" VALUES(8,2,5,'confirm','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[{"lane": "9a02f0907ddcfc18", "challenger": "fast", "incumbent": "record:plain"}]','[]');
INSERT INTO "rounds" VALUES(9,2,6,'confirm','["synthetic-synthetic-gfx906-0"]','["9a02f0907ddcfc18"]','[{"lane": "9a02f0907ddcfc18", "challenger": "fast", "incumbent": "record:plain"}]','[]');
CREATE TABLE rulings (
	id INTEGER NOT NULL, 
	attempt_id TEXT NOT NULL, 
	measurement_id INTEGER, 
	kind TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	by_attempt_id TEXT, 
	is_dip BOOLEAN NOT NULL, 
	ruled_at DATETIME NOT NULL, loss TEXT, 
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
INSERT INTO "samples" VALUES(1,0,'chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657',713683445,0,1.92008350997639354318e-01,20,0,0.5,8,7.0057421874999992184e+00,NULL,NULL,NULL,'limit',0,3.35755300329765304923e+00,1.07705580012407153844e+01,1.08179180024308152496e+01,'~','[104, 121, 111, 104, 102, 100, 109, 102]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.005742187499999}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(2,0,'chat','6db1eacb1c98a2f30e4a99445decbb78d2d14df1658a8aa06eef2e8cfd97e72e',208367845,0,2.45325294999929610639e-01,20,0,0.5,8,6.9943671875,NULL,NULL,NULL,'limit',0,5.61424499755958095192e+00,1.37929909978993237018e+01,1.37929909978993237018e+01,'~','[118, 98, 118, 109, 109, 106, 103, 97]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 6.9943671875}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(3,0,'chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657',713683445,0,2.35266187999513931572e-01,20,0,0.5,8,4.67042187500000061106e+00,8,4,NULL,'limit',0,2.20256199827417731285e+00,7.15868599945679306983e+00,7.32870899810222908854e+00,'~','[104, 121, 111, 104, 102, 100, 109, 102]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.670421875000001, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(4,0,'chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657',713683445,0,2.45674992998829111456e-01,20,0,0.5,8,7.0057421874999992184e+00,NULL,NULL,NULL,'limit',0,3.46293899929150938987e+00,1.10037849954096600413e+01,1.10037849954096600413e+01,'~','[104, 121, 111, 104, 102, 100, 109, 102]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.005742187499999}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(5,0,'chat','6db1eacb1c98a2f30e4a99445decbb78d2d14df1658a8aa06eef2e8cfd97e72e',208367845,0,2.20182789998943917453e-01,20,0,0.5,8,6.9943671875,NULL,NULL,NULL,'limit',0,5.97482200100785121321e+00,1.73126350055099464952e+01,1.73917030042503029108e+01,'~','[118, 98, 118, 109, 109, 106, 103, 97]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 6.9943671875}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(6,0,'chat','6db1eacb1c98a2f30e4a99445decbb78d2d14df1658a8aa06eef2e8cfd97e72e',208367845,0,2.52942240003903862088e-01,20,0,0.5,8,4.66932812500000071764e+00,8,4,NULL,'limit',0,3.12297299387864768505e+00,1.10639549966435879468e+01,1.10639549966435879468e+01,'~','[118, 98, 118, 109, 109, 106, 103, 97]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.669328125000001, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(7,0,'chat','21442204f604de49542b4f5cb8cc9bee9177162414daaee4ba20eaf87e14c9a1',777545331,0,1.69660334002401214092e-01,20,0,0.5,8,4.668671875,8,4,NULL,'limit',0,4.80701199558097869157e+00,9.69681800052058,9.72981700033415108919e+00,'~','[114, 119, 108, 108, 99, 105, 105, 103]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.668671875, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(8,0,'chat','21442204f604de49542b4f5cb8cc9bee9177162414daaee4ba20eaf87e14c9a1',777545331,0,1.88750121997145470231e-01,20,0,0.5,8,7.00678124999999951683e+00,NULL,NULL,NULL,'limit',0,1.60391999816056340932e+00,8.97075600369135,9.00995499978307634592e+00,'~','[114, 119, 108, 108, 99, 105, 105, 103]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.0067812499999995}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(9,0,'chat','df8196be4c08e5aef4a36352e17f5a842f9b2474e793ded2f22d4da12998416b',732641518,0,1.33442926999123301357e-01,20,0,0.5,8,6.99475,NULL,NULL,NULL,'limit',0,2.47081099951174110174e+00,9.99486199725652113556e+00,9.99486199725652113556e+00,'~','[117, 115, 106, 105, 103, 109, 114, 103]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 6.99475}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(10,0,'chat','df8196be4c08e5aef4a36352e17f5a842f9b2474e793ded2f22d4da12998416b',732641518,0,2.04594073999032843858e-01,20,0,0.5,8,4.67071354166666630192e+00,8,4,NULL,'limit',0,2.28951100143604,7.22581599984550848603e+00,7.33208400197327136993e+00,'~','[117, 115, 106, 105, 103, 109, 114, 103]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.670713541666666, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(11,0,'chat','8b37e2bf8d13d19fc71bbc2f6c05c43aca1b0557c8dd58ca2dc8cc6dd88c1d64',1184941070,0,1.66516696001053787767e-01,20,0,0.5,8,4.66633854166666672824e+00,8,4,NULL,'limit',0,6.58302800002275,6.63949199952185153961e+00,6.63949199952185153961e+00,'~','[112, 105, 112, 118, 105, 110, 115, 99]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.666338541666667, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(12,0,'chat','8b37e2bf8d13d19fc71bbc2f6c05c43aca1b0557c8dd58ca2dc8cc6dd88c1d64',1184941070,0,2.28510278000612743198e-01,20,0,0.5,8,7.0037734375,NULL,NULL,NULL,'limit',0,3.21480000275187194347e+00,1.07748939990415237843e+01,1.08264410009724088013e+01,'~','[112, 105, 112, 118, 105, 110, 115, 99]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.0037734375}','llama-server',NULL,0.0,0,NULL);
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
INSERT INTO "seat" VALUES(1,'b8e9c7f8068d',1798795226,NULL,NULL,'xf05c6fa0','2027-01-01 09:20:31.833313');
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
INSERT INTO "transcripts" VALUES('a9b58856f33e0',0,'mixed','chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657','hyohfdmf',NULL,'[104, 121, 111, 104, 102, 100, 109, 102]','[]');
INSERT INTO "transcripts" VALUES('ac8af10dae499',0,'mixed','chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657','hyohfdmf',NULL,'[104, 121, 111, 104, 102, 100, 109, 102]','[[[105, 0.010000000000000009]], [[122, 0.010000000000000009]], [[112, 0.010000000000000009]], [[105, 0.010000000000000009]], [[103, 0.010000000000000009]], [[101, 0.010000000000000009]], [[110, 0.010000000000000009]], [[103, 0.010000000000000009]]]');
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
INSERT INTO "trials" VALUES(7,5,4,0);
INSERT INTO "trials" VALUES(8,6,3,0);
INSERT INTO "trials" VALUES(9,7,3,0);
INSERT INTO "trials" VALUES(10,7,4,1);
INSERT INTO "trials" VALUES(11,8,4,0);
INSERT INTO "trials" VALUES(12,8,3,1);
INSERT INTO "trials" VALUES(13,9,3,0);
INSERT INTO "trials" VALUES(14,9,4,1);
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
INSERT INTO "turns" VALUES(1,'synthetic',2,0.657344,0,NULL,NULL);
INSERT INTO "turns" VALUES(2,'synthetic',7,3.5132900000000004681e+00,0,NULL,NULL);
CREATE TABLE watch_steps (
	id INTEGER NOT NULL, 
	watch_id TEXT NOT NULL, 
	card TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	purpose TEXT NOT NULL, 
	base TEXT NOT NULL, 
	head TEXT NOT NULL, 
	title TEXT NOT NULL, 
	experiment_id TEXT, 
	finding JSON, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_watch_steps PRIMARY KEY (id), 
	CONSTRAINT ck_watch_steps_purpose CHECK (purpose IN ('check', 'gain', 'recovery', 'bisection', 'restart')), 
	CONSTRAINT ck_watch_steps_experiment CHECK ((purpose = 'restart') = (experiment_id IS NULL)), 
	CONSTRAINT fk_watch_steps_watch_id FOREIGN KEY(watch_id) REFERENCES watches (id), 
	CONSTRAINT fk_watch_steps_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (id), 
	CONSTRAINT uq_watch_steps_watch_id_card_number UNIQUE (watch_id, card, number), 
	CONSTRAINT uq_watch_steps_experiment_id UNIQUE (experiment_id)
);
INSERT INTO "watch_steps" VALUES(1,'w32589bfb','Synthetic card',0,'check','0000000000000000000000000000000000000000','1111111111111111111111111111111111111111','Rewrite a kernel','x76d35ec6','{"cases": [{"config": "base", "workload": "mixed", "gain": {"value": 0.0020000000000000018, "low": -0.007999999999999998, "high": 0.012000000000000002}, "beyond_noise": false, "metric": "decode_tps", "base_value": 100.0, "head_value": 100.2}], "output_changed": null, "head_failure": null, "base_failure": null, "culprits": [], "no_change": false}','2027-01-01 09:20:25.988809');
INSERT INTO "watch_steps" VALUES(2,'w32589bfb','Synthetic card',1,'check','0000000000000000000000000000000000000000','2222222222222222222222222222222222222222','Rewrite a kernel','x8adbf184','{"cases": [{"config": "base", "workload": "mixed", "gain": {"value": -0.0009999999999998899, "low": -0.01099999999999989, "high": 0.00900000000000011}, "beyond_noise": false, "metric": "decode_tps", "base_value": 100.0, "head_value": 99.9}], "output_changed": null, "head_failure": null, "base_failure": null, "culprits": [], "no_change": false}','2027-01-01 09:20:26.012005');
INSERT INTO "watch_steps" VALUES(3,'w32589bfb','Synthetic card',2,'check','0000000000000000000000000000000000000000','5555555555555555555555555555555555555555','Rewrite a kernel','x4f4a0ed8','{"cases": [{"config": "base", "workload": "mixed", "gain": {"value": -0.09999999999999998, "low": -0.10999999999999997, "high": -0.08999999999999998}, "beyond_noise": true, "metric": "decode_tps", "base_value": 100.0, "head_value": 90.0}], "output_changed": null, "head_failure": null, "base_failure": null, "culprits": [], "no_change": false}','2027-01-01 09:20:26.042531');
INSERT INTO "watch_steps" VALUES(4,'w32589bfb','Synthetic card',3,'bisection','0000000000000000000000000000000000000000','5555555555555555555555555555555555555555','Rewrite a kernel','x867578a7','{"cases": [], "output_changed": null, "head_failure": null, "base_failure": null, "culprits": [{"kind": "speed", "good": "3333333333333333333333333333333333333333", "commit": "4444444444444444444444444444444444444444", "title": "Rewrite a kernel", "is_range": false, "gain": {"value": -0.1, "low": -0.11, "high": -0.09}, "config": "base", "workload": "mixed"}], "no_change": false}','2027-01-01 09:20:26.045604');
INSERT INTO "watch_steps" VALUES(5,'w32589bfb','Synthetic card',4,'check','4444444444444444444444444444444444444444','5555555555555555555555555555555555555555','Rewrite a kernel','x4b65f4d3','{"cases": [{"config": "base", "workload": "mixed", "gain": {"value": 0.0011111111111110628, "low": -0.008888888888888937, "high": 0.011111111111111063}, "beyond_noise": false, "metric": "decode_tps", "base_value": 90.0, "head_value": 90.1}], "output_changed": null, "head_failure": null, "base_failure": null, "culprits": [], "no_change": false}','2027-01-01 09:20:26.057043');
INSERT INTO "watch_steps" VALUES(6,'w32589bfb','Synthetic card',5,'check','4444444444444444444444444444444444444444','6666666666666666666666666666666666666666','Rewrite a kernel','x9afebd02','{"cases": [{"config": "base", "workload": "mixed", "gain": {"value": 0.11111111111111116, "low": 0.10111111111111117, "high": 0.12111111111111116}, "beyond_noise": true, "metric": "decode_tps", "base_value": 90.0, "head_value": 100.0}], "output_changed": null, "head_failure": null, "base_failure": null, "culprits": [], "no_change": false}','2027-01-01 09:20:26.068563');
INSERT INTO "watch_steps" VALUES(7,'w32589bfb','Synthetic card',6,'gain','4444444444444444444444444444444444444444','6666666666666666666666666666666666666666','Rewrite a kernel','x3ce21754','{"cases": [{"config": "base", "workload": "mixed", "gain": {"value": 0.11111111111111116, "low": 0.10111111111111117, "high": 0.12111111111111116}, "beyond_noise": true, "metric": "decode_tps", "base_value": 90.0, "head_value": 100.0}], "output_changed": null, "head_failure": null, "base_failure": null, "culprits": [], "no_change": false}','2027-01-01 09:20:26.079760');
INSERT INTO "watch_steps" VALUES(8,'w32589bfb','Synthetic card',7,'recovery','3333333333333333333333333333333333333333','6666666666666666666666666666666666666666','Rewrite a kernel','xf4100d80','{"cases": [{"config": "base", "workload": "mixed", "gain": {"value": 0.0009999999999998899, "low": -0.00900000000000011, "high": 0.01099999999999989}, "beyond_noise": false, "metric": "decode_tps", "base_value": 100.0, "head_value": 100.1}], "output_changed": null, "head_failure": null, "base_failure": null, "culprits": [], "no_change": false}','2027-01-01 09:20:26.092983');
CREATE TABLE watches (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	"plan" JSON NOT NULL, 
	every_s DOUBLE NOT NULL, 
	added_at DATETIME NOT NULL, 
	removed_at DATETIME, 
	newest TEXT NOT NULL, 
	looked_at DATETIME NOT NULL, 
	problem TEXT, 
	CONSTRAINT pk_watches PRIMARY KEY (id)
);
INSERT INTO "watches" VALUES('w32589bfb','nightly','{"name": "nightly", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "94574319f13b954134eab97d6b1139d8b923ba94e968e0ee8939c284ab053939"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "base": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}, "head": {"layers": [{"selector": null, "source": {"kind": "git", "url": "https://example.org/llama.cpp", "commit": "0000000000000000000000000000000000000000", "ref": "master", "cherry_picks": []}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "plain", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "plain", "swept": {}, "matrix": null, "side": null}, {"name": "typo", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {"thraeds": "1"}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "typo", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true, "check_all": false}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "is_recheck": false, "is_sustained": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}, "strategy": "grid", "search": null, "bisect": null, "watch": "w32589bfb", "note": null}',86400.0,'2027-01-01 09:20:25.945206',NULL,'6666666666666666666666666666666666666666','2027-01-01 09:20:25.945214',NULL);
CREATE INDEX ix_experiments_state ON experiments (state);
CREATE INDEX ix_contests_experiment_id ON contests (experiment_id);
CREATE INDEX ix_configs_fingerprint ON configs (fingerprint);
CREATE INDEX ix_decisions_contest_id ON decisions (contest_id);
CREATE INDEX ix_entries_lane_id ON entries (lane_id);
CREATE UNIQUE INDEX one_live_lease_per_card ON leases (device_id) WHERE released_at IS NULL;
CREATE INDEX ix_trials_config_id ON trials (config_id);
CREATE INDEX ix_assignments_trial_id ON assignments (trial_id);
CREATE INDEX ix_attempts_device_id_started_at ON attempts (device_id, started_at);
CREATE INDEX ix_rulings_attempt_id ON rulings (attempt_id);
CREATE UNIQUE INDEX lost_only_once ON rulings (attempt_id) WHERE kind = 'lost';
CREATE TRIGGER attempts_no_delete BEFORE DELETE ON attempts BEGIN SELECT RAISE(ABORT, 'attempts is append-only'); END;
CREATE TRIGGER measurements_no_delete BEFORE DELETE ON measurements BEGIN SELECT RAISE(ABORT, 'measurements is append-only'); END;
CREATE TRIGGER samples_no_delete BEFORE DELETE ON samples BEGIN SELECT RAISE(ABORT, 'samples is append-only'); END;
CREATE TRIGGER rulings_no_delete BEFORE DELETE ON rulings BEGIN SELECT RAISE(ABORT, 'rulings is append-only'); END;
CREATE TRIGGER decisions_no_delete BEFORE DELETE ON decisions BEGIN SELECT RAISE(ABORT, 'decisions is append-only'); END;
CREATE INDEX ix_jobs_contest_id ON jobs (contest_id);
CREATE INDEX ix_jobs_round_id ON jobs (round_id);
CREATE INDEX ix_jobs_in_flight ON jobs (in_flight);
CREATE INDEX ix_jobs_host_started_at ON jobs (host, started_at);
CREATE INDEX live_jobs ON jobs (host) WHERE ended_at IS NULL;
CREATE UNIQUE INDEX one_live_job_per_round ON jobs (round_id) WHERE ended_at IS NULL;
CREATE TRIGGER answers_no_delete BEFORE DELETE ON answers BEGIN SELECT RAISE(ABORT, 'answers is append-only'); END;
CREATE TRIGGER transcripts_no_delete BEFORE DELETE ON transcripts BEGIN SELECT RAISE(ABORT, 'transcripts is append-only'); END;
CREATE INDEX ix_imports_content ON imports (content);
CREATE INDEX ix_imports_batch ON imports (batch);
CREATE TRIGGER outputs_no_delete BEFORE DELETE ON outputs BEGIN SELECT RAISE(ABORT, 'outputs is append-only'); END;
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
    SELECT m.id, m.point, t.round_id, t.config_id, c.contest_id,
        DENSE_RANK() OVER (PARTITION BY c.contest_id, m.point ORDER BY r.number)
            <= k.opening_rounds AS opening
    FROM measurements m
    JOIN attempts a ON a.id = m.attempt_id
    JOIN assignments n ON n.id = a.id
    JOIN trials t ON t.id = n.trial_id
    JOIN rounds r ON r.id = t.round_id
    JOIN configs c ON c.id = t.config_id
    JOIN contests k ON k.id = c.contest_id
    WHERE a.outcome = 'ok'
        AND NOT EXISTS (SELECT 1 FROM rulings u WHERE u.attempt_id = a.id AND u.kind = 'lost')
), loops AS (
    SELECT DISTINCT o.contest_id, o.point, o.round_id, o.opening, s.prompt_sha256
    FROM samples s JOIN sound o ON o.id = s.measurement_id WHERE s.looped
), spoilt AS (
    SELECT DISTINCT o.id, s.position
    FROM loops p
    JOIN sound o ON o.contest_id = p.contest_id AND o.point = p.point
        AND (p.opening OR o.round_id = p.round_id)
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
    SELECT contest_id, point FROM sound WHERE opening GROUP BY contest_id, point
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
            ELSE s.wall_ms - CASE WHEN s.ttft_ms < CASE WHEN s.last_token_ms < s.wall_ms THEN s.last_token_ms ELSE s.wall_ms END - s.decode_ms
    THEN s.ttft_ms ELSE CASE WHEN s.last_token_ms < s.wall_ms THEN s.last_token_ms ELSE s.wall_ms END - s.decode_ms END END
        ) ELSE MAX(1000 * s.started_s + CASE json_extract(l.fields, '$.metric')
            WHEN 'prefill_tps' THEN s.ttft_ms
            WHEN 'decode_tps' THEN s.last_token_ms
            ELSE s.wall_ms END
        ) - MIN(1000 * s.started_s + CASE
            WHEN json_extract(l.fields, '$.metric') IN ('prefill_tps', 'wall_tps') THEN 0 ELSE CASE WHEN s.ttft_ms < CASE WHEN s.last_token_ms < s.wall_ms THEN s.last_token_ms ELSE s.wall_ms END - s.decode_ms
    THEN s.ttft_ms ELSE CASE WHEN s.last_token_ms < s.wall_ms THEN s.last_token_ms ELSE s.wall_ms END - s.decode_ms END END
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
WHERE k.heat <> 'too_hot' AND a.outcome = 'ok' AND NOT EXISTS (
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
    SELECT m.id, m.point, t.round_id, t.config_id, c.contest_id,
        DENSE_RANK() OVER (PARTITION BY c.contest_id, m.point ORDER BY r.number)
            <= k.opening_rounds AS opening
    FROM measurements m
    JOIN attempts a ON a.id = m.attempt_id
    JOIN assignments n ON n.id = a.id
    JOIN trials t ON t.id = n.trial_id
    JOIN rounds r ON r.id = t.round_id
    JOIN configs c ON c.id = t.config_id
    JOIN contests k ON k.id = c.contest_id
    WHERE a.outcome = 'ok'
        AND NOT EXISTS (SELECT 1 FROM rulings u WHERE u.attempt_id = a.id AND u.kind = 'lost')
), loops AS (
    SELECT DISTINCT o.contest_id, o.point, o.round_id, o.opening, s.prompt_sha256
    FROM samples s JOIN sound o ON o.id = s.measurement_id WHERE s.looped
), spoilt AS (
    SELECT DISTINCT o.id, s.position
    FROM loops p
    JOIN sound o ON o.contest_id = p.contest_id AND o.point = p.point
        AND (p.opening OR o.round_id = p.round_id)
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
    SELECT contest_id, point FROM sound WHERE opening GROUP BY contest_id, point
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
        THEN (s.output_tokens - 1) / NULLIF(s.wall_ms - CASE WHEN s.ttft_ms < CASE WHEN s.last_token_ms < s.wall_ms THEN s.last_token_ms ELSE s.wall_ms END - s.decode_ms
    THEN s.ttft_ms ELSE CASE WHEN s.last_token_ms < s.wall_ms THEN s.last_token_ms ELSE s.wall_ms END - s.decode_ms END, 0) * 1000 END AS after_ttft_tps,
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
            ELSE s.wall_ms - CASE WHEN s.ttft_ms < CASE WHEN s.last_token_ms < s.wall_ms THEN s.last_token_ms ELSE s.wall_ms END - s.decode_ms
    THEN s.ttft_ms ELSE CASE WHEN s.last_token_ms < s.wall_ms THEN s.last_token_ms ELSE s.wall_ms END - s.decode_ms END END
        ) ELSE MAX(1000 * s.started_s + CASE json_extract(l.fields, '$.metric')
            WHEN 'prefill_tps' THEN s.ttft_ms
            WHEN 'decode_tps' THEN s.last_token_ms
            ELSE s.wall_ms END
        ) - MIN(1000 * s.started_s + CASE
            WHEN json_extract(l.fields, '$.metric') IN ('prefill_tps', 'wall_tps') THEN 0 ELSE CASE WHEN s.ttft_ms < CASE WHEN s.last_token_ms < s.wall_ms THEN s.last_token_ms ELSE s.wall_ms END - s.decode_ms
    THEN s.ttft_ms ELSE CASE WHEN s.last_token_ms < s.wall_ms THEN s.last_token_ms ELSE s.wall_ms END - s.decode_ms END END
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
WHERE k.heat <> 'too_hot' AND a.outcome = 'ok' AND NOT EXISTS (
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
CREATE INDEX ix_records_lane_id ON records (lane_id);
CREATE UNIQUE INDEX one_current_record_per_lane ON records (lane_id) WHERE state = 'current';
CREATE VIEW records_view AS 
SELECT r.id AS record_id, r.state, r.supersedes, 
    x.id AS experiment, x.name AS experiment_name, c.name AS config, c.fingerprint,
    json_extract(l.fields, '$.card') AS device, json_extract(c.prepared, '$.model.label') AS model,
    json_extract(c.prepared, '$.model.quantisation') AS quantisation, json_extract(c.prepared, '$.build.backend') AS backend,
    json_extract(c.prepared, '$.build.commit') AS build_commit, e.point AS workload,
    CAST(json_extract(l.fields, '$.depth') AS INTEGER) AS depth, l.id AS lane, json_extract(l.fields, '$.metric') AS metric
, json_extract(r.device, '$.arch') AS arch,
    d.value, d.low, d.high, d.opponent, d.gain, d.gain_low, d.gain_high,
    r.set_at, r.retracted_at, r.retraction, c.config AS recipe, COALESCE(json_extract(r.output, '$.state'), 'unchecked') AS output, k.heat = 'sustained' AS sustained, r.stale_at, r.stale_reason
FROM records r JOIN decisions d ON d.id = r.decision_id 
    JOIN configs c ON c.id = d.config_id
    JOIN entries e ON e.config_id = c.id AND e.lane_id = d.lane_id
    JOIN lanes l ON l.id = d.lane_id
    JOIN contests k ON k.id = d.contest_id
    JOIN experiments x ON x.id = k.experiment_id;
CREATE VIEW leaderboard_view AS SELECT * FROM records_view WHERE state = 'current';
CREATE VIEW results_view AS 
WITH sound AS (
    SELECT m.id, m.point, t.round_id, t.config_id, c.contest_id,
        DENSE_RANK() OVER (PARTITION BY c.contest_id, m.point ORDER BY r.number)
            <= k.opening_rounds AS opening
    FROM measurements m
    JOIN attempts a ON a.id = m.attempt_id
    JOIN assignments n ON n.id = a.id
    JOIN trials t ON t.id = n.trial_id
    JOIN rounds r ON r.id = t.round_id
    JOIN configs c ON c.id = t.config_id
    JOIN contests k ON k.id = c.contest_id
    WHERE a.outcome = 'ok'
        AND NOT EXISTS (SELECT 1 FROM rulings u WHERE u.attempt_id = a.id AND u.kind = 'lost')
), loops AS (
    SELECT DISTINCT o.contest_id, o.point, o.round_id, o.opening, s.prompt_sha256
    FROM samples s JOIN sound o ON o.id = s.measurement_id WHERE s.looped
), spoilt AS (
    SELECT DISTINCT o.id, s.position
    FROM loops p
    JOIN sound o ON o.contest_id = p.contest_id AND o.point = p.point
        AND (p.opening OR o.round_id = p.round_id)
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
    SELECT contest_id, point FROM sound WHERE opening GROUP BY contest_id, point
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
    c.baseline, d.opponent, d.gain, d.gain_low, d.gain_high, 
    CASE WHEN h.state IN ('retracted', 'stale') THEN h.state ELSE d.verdict END AS verdict,
    CASE WHEN h.state <> 'current' THEN REPLACE(REPLACE(REPLACE(d.reason,
        ' takes the record from ', ' took the record from '),
        ' takes the empty lane: ', ' took the empty lane: '),
        ' holds the record: ', ' held the record: ') ELSE d.reason END AS reason,
    d.decided_at, h.id AS record_id, h.state AS record_state
FROM decisions d 
    JOIN configs c ON c.id = d.config_id
    JOIN entries e ON e.config_id = c.id AND e.lane_id = d.lane_id
    JOIN lanes l ON l.id = d.lane_id
    JOIN contests k ON k.id = d.contest_id
    JOIN experiments x ON x.id = k.experiment_id

    LEFT JOIN records h ON d.verdict = 'record' AND h.id = (
        SELECT own.id FROM records own
        JOIN decisions proof ON proof.id = own.decision_id
        JOIN configs holder ON holder.id = proof.config_id
        WHERE own.lane_id = d.lane_id AND holder.fingerprint = c.fingerprint
            AND own.set_at <= d.decided_at
        ORDER BY own.set_at DESC LIMIT 1
    )
WHERE d.decided_at = k.concluded_at;
CREATE TRIGGER attempts_no_update BEFORE UPDATE ON attempts BEGIN SELECT RAISE(ABORT, 'attempts is append-only'); END;
CREATE TRIGGER measurements_no_update BEFORE UPDATE ON measurements BEGIN SELECT RAISE(ABORT, 'measurements is append-only'); END;
CREATE TRIGGER samples_no_update BEFORE UPDATE ON samples BEGIN SELECT RAISE(ABORT, 'samples is append-only'); END;
CREATE TRIGGER rulings_no_update BEFORE UPDATE ON rulings BEGIN SELECT RAISE(ABORT, 'rulings is append-only'); END;
CREATE TRIGGER decisions_no_update BEFORE UPDATE ON decisions BEGIN SELECT RAISE(ABORT, 'decisions is append-only'); END;
CREATE TRIGGER answers_no_update BEFORE UPDATE ON answers BEGIN SELECT RAISE(ABORT, 'answers is append-only'); END;
CREATE TRIGGER transcripts_no_update BEFORE UPDATE ON transcripts BEGIN SELECT RAISE(ABORT, 'transcripts is append-only'); END;
CREATE TRIGGER outputs_no_update BEFORE UPDATE ON outputs BEGIN SELECT RAISE(ABORT, 'outputs is append-only'); END;
CREATE UNIQUE INDEX one_live_watch_per_name ON watches (name) WHERE removed_at IS NULL;
CREATE UNIQUE INDEX one_open_step_per_card ON watch_steps (watch_id, card) WHERE finding IS NULL;
COMMIT;
