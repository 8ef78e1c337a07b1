BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0006');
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
INSERT INTO "assignments" VALUES('a24980c11df88',1,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a315d18485186',2,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a47f4a386c534',3,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a0c4318c3884d',4,1,NULL,NULL);
INSERT INTO "assignments" VALUES('aa943f4fd167c',5,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a9804341e25f6',6,1,NULL,NULL);
INSERT INTO "assignments" VALUES('a007fefe3e661',7,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a94c70eb118b2',8,0,NULL,NULL);
INSERT INTO "assignments" VALUES('af08ff0c83fe8',9,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a81ac1f4cf9ec',10,1,NULL,NULL);
INSERT INTO "assignments" VALUES('a002459025cf2',11,0,NULL,NULL);
INSERT INTO "assignments" VALUES('ae87b6d48cd21',12,1,NULL,NULL);
INSERT INTO "assignments" VALUES('a9e48da11381a',13,0,NULL,NULL);
INSERT INTO "assignments" VALUES('a0f784f02398e',14,1,NULL,NULL);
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
	log TEXT NOT NULL, slowed_by_heat BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_attempts PRIMARY KEY (id), 
	CONSTRAINT ck_attempts_outcome CHECK (outcome IN ('ok', 'rejected', 'failed')), 
	CONSTRAINT fk_attempts_device_id FOREIGN KEY(device_id) REFERENCES devices (id), 
	CONSTRAINT fk_attempts_id FOREIGN KEY(id) REFERENCES assignments (id)
);
INSERT INTO "attempts" VALUES('a24980c11df88','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:52.088969',2.64630214000135310925e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.002, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.162, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.228, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.243, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.255, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:42505
',0);
INSERT INTO "attempts" VALUES('a315d18485186','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:52.483068',2.00306070000806357711e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.014, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.097, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.172, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.188, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.197, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:54111
',0);
INSERT INTO "attempts" VALUES('a47f4a386c534','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:53.683990',3.12681022000106167979e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.016, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.165, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.278, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.294, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.309, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:60529
',0);
INSERT INTO "attempts" VALUES('a0c4318c3884d','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:54.030154',2.11164242999984708148e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.012, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.137, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.187, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.198, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.207, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:32943
',0);
INSERT INTO "attempts" VALUES('aa943f4fd167c','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:54.332022',2.18683246000182407442e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.014, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.13, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.19, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.203, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.21, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:51843
',0);
INSERT INTO "attempts" VALUES('a9804341e25f6','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:54.571043',2.62220823999996355269e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.016, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.112, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.239, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.25, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.26, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:44419
',0);
INSERT INTO "attempts" VALUES('a007fefe3e661','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:54.903084',2.18492462000540399458e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.014, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.143, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.213, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:57999
',0);
INSERT INTO "attempts" VALUES('a94c70eb118b2','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:55.187229',2.9739903199970285641e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": [], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.011, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.126, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.295, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:55903
',0);
INSERT INTO "attempts" VALUES('af08ff0c83fe8','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:55.544525',2.42953603000387374777e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.011, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.112, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.224, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.233, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.24, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:57041
',0);
INSERT INTO "attempts" VALUES('a81ac1f4cf9ec','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:55.808429',2.02014580999275494832e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.01, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.115, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.174, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.188, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.195, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:37959
',0);
INSERT INTO "attempts" VALUES('a002459025cf2','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:56.073820',1.96068720999392098747e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.017, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.116, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.173, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.186, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.193, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:39625
',0);
INSERT INTO "attempts" VALUES('ae87b6d48cd21','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:56.287640',2.54680740000367222819e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.011, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.124, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.235, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.245, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.252, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:45753
',0);
INSERT INTO "attempts" VALUES('a9e48da11381a','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:56.588687',2.48855655999250302556e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "STAND_IN_TPS": "1500", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--spec-draft-model", "/lab/drafter.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--spec-type", "draft-simple", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.014, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.11, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.231, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.241, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.246, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:43917
',0);
INSERT INTO "attempts" VALUES('a0f784f02398e','synthetic-synthetic-gfx906-0','ok',NULL,NULL,'2026-12-31 20:15:56.856662',1.66712080999786849133e-01,4294967296,'[]','{"devices": [{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}], "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "command": ["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"], "env": {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/lab/cache/server-home", "XDG_CONFIG_HOME": "/lab/cache/server-home/.config", "ROCR_VISIBLE_DEVICES": "0"}, "nice": 0, "context_tokens": 2048, "asked_context_tokens": 2048, "commands": [["/lab/stand-in/llama-server", "--model", "/lab/target.gguf", "--ctx-size", "2048", "--parallel", "1", "--device", "ROCm0", "--n-gpu-layers", "999", "--host", "127.0.0.1", "--port", "0"]], "notes": []}','{"peak_memory_bytes": 4294967296, "peak_temperature_c": 40.0, "mean_clock_mhz": null, "mean_power_w": null, "energy_j": null, "unchecked": ["foreign process: loosened to 1000 cores by guards.foreign_cpu_cores (the host)", "paging: loosened to 1e+06 a second by guards.page_ins_per_s (the host)"], "trace": [{"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.015, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 20.0, "vram_used_bytes": 0}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.096, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.143, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.155, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}, {"device_id": "synthetic-synthetic-gfx906-0", "at_s": 0.16, "temperature_c": 40.0, "clock_mhz": 1700.0, "power_w": 150.0, "vram_used_bytes": 4294967296}]}','load_tensors: offloaded 3/3 layers to GPU
load_tensors: ROCm0 model buffer size =     0.50 MiB
listening on http://127.0.0.1:50875
',0);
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
INSERT INTO "configs" VALUES(1,1,'plain','plain','{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": null, "flags": {}, "env": {}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}','d964e8b1196a8fde',NULL);
INSERT INTO "configs" VALUES(2,1,'typo','plain','{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": null, "flags": {"thraeds": "1"}, "env": {}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}','89470c0b27a9999c','This build has no flag "thraeds". Did you mean "threads"?');
INSERT INTO "configs" VALUES(3,2,'fast','fast','{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": {"path": "/lab/drafter.gguf", "hf": null, "file": null, "revision": null, "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8"}, "flags": {}, "env": {"STAND_IN_TPS": "1500"}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}','036cd1f9cfe47756',NULL);
INSERT INTO "configs" VALUES(4,2,'record:plain',NULL,'{"build": {"source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f"}, "patches": [], "cmake": {}, "backend": null, "image": null, "run_in_image": true}, "model": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "draft": null, "flags": {}, "env": {}, "cards": 1, "keep_history": false, "file_sha256": {}}','{"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}','d964e8b1196a8fde',NULL);
CREATE TABLE contests (
	id INTEGER NOT NULL, 
	experiment_id TEXT NOT NULL, 
	device JSON NOT NULL, 
	device_ids JSON NOT NULL, 
	concluded_at DATETIME, heat TEXT DEFAULT 'cooled' NOT NULL, opening_rounds INTEGER DEFAULT '3' NOT NULL, 
	CONSTRAINT pk_contests PRIMARY KEY (id), 
	CONSTRAINT fk_contests_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (id)
);
INSERT INTO "contests" VALUES(1,'xf5c618b2','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}','["synthetic-synthetic-gfx906-0"]','2026-12-31 20:15:53.041530','cooled',3);
INSERT INTO "contests" VALUES(2,'xea6d59ad','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}','["synthetic-synthetic-gfx906-0"]','2026-12-31 20:15:57.057434','cooled',3);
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
INSERT INTO "decisions" VALUES(1,1,'9a02f0907ddcfc18',1,'record','plain takes the empty lane: it has no valid challenger. As the lane''s first holder it is the reference, so its output is taken on trust.',9.99992517631587247723e+02,9.897219881292778609e+02,1.01036962633242205814e+03,'["a24980c11df88", "a315d18485186"]',NULL,NULL,NULL,NULL,'[]',NULL,0,0,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true}',0.0013,'2026-12-31 20:15:53.041530',0);
INSERT INTO "decisions" VALUES(2,1,'9a02f0907ddcfc18',2,'invalid','typo could not run: This build has no flag "thraeds". Did you mean "threads"?',NULL,NULL,NULL,'[]',NULL,NULL,NULL,NULL,'[]',NULL,0,0,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true}',0.0013,'2026-12-31 20:15:53.041530',0);
INSERT INTO "decisions" VALUES(3,2,'9a02f0907ddcfc18',3,'record','fast takes the record from record:plain: +50.0% (+49.5% to +50.4%, 3 pairs). Its output is within rounding of that of plain (KL 0.0000).',1.49938707928361804984e+03,1.49764154439034814455e+03,1.50113464863705326022e+03,'["af08ff0c83fe8", "ae87b6d48cd21", "a9e48da11381a"]','record:plain',4.99765430834294144268e-01,4.95058070959522034115e-01,5.04487612365442705808e-01,'["af08ff0c83fe8", "a81ac1f4cf9ec", "ae87b6d48cd21", "a002459025cf2", "a9e48da11381a", "a0f784f02398e"]',1.26549622490838950712e-03,2,1,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true}',0.0013,'2026-12-31 20:15:57.057434',0);
INSERT INTO "decisions" VALUES(4,2,'9a02f0907ddcfc18',4,'reference','record:plain was the config to beat, and fast beat it.',9.99747726182442193049e+02,9.97528908483220789083e+02,1.0019714792293417531e+03,'["a81ac1f4cf9ec", "a002459025cf2", "a0f784f02398e"]',NULL,NULL,NULL,NULL,'[]',NULL,0,0,0,'[]','{"margin": 0.01, "rounds": 2, "promote": true}',0.0013,'2026-12-31 20:15:57.057434',0);
CREATE TABLE devices (
	id TEXT NOT NULL, 
	host TEXT NOT NULL, 
	description JSON NOT NULL, 
	seen_at DATETIME NOT NULL, quarantined_until DATETIME, quarantine_reason TEXT, pardoned_at DATETIME, 
	CONSTRAINT pk_devices PRIMARY KEY (id)
);
INSERT INTO "devices" VALUES('synthetic-synthetic-gfx906-0','synthetic','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}','2026-12-31 20:15:53.354420',NULL,NULL,NULL);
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
INSERT INTO "experiments" VALUES('xf5c618b2','first','done',NULL,'/lab/spec.yaml','rounds: 2
workloads: {mixed: {suite: mixed, tokens: 8, limit: 1}}
name: first
configs: {plain: {}, typo: {flags: {thraeds: 1}}}
builds: {main: {bin: /lab/stand-in}}
models: {target: {path: target.gguf}, drafter: {path: drafter.gguf}}
base: {model: target}
canary: off
devices: []
','{"name": "first", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "plain", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "plain", "swept": {}, "matrix": null, "side": null}, {"name": "typo", "baseline": "plain", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {"thraeds": "1"}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "typo", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}}','0.2.0','2026-12-31 20:15:51.169624','2026-12-31 20:15:53.088848');
INSERT INTO "experiments" VALUES('xea6d59ad','second','done',NULL,'/lab/spec.yaml','rounds: 2
workloads: {mixed: {suite: mixed, tokens: 8, limit: 1}}
name: second
configs: {fast: {draft: drafter, env: {STAND_IN_TPS: 1500}}}
builds: {main: {bin: /lab/stand-in}}
models: {target: {path: target.gguf}, drafter: {path: drafter.gguf}}
base: {model: target}
canary: off
devices: []
','{"name": "second", "devices": [], "builds": {"main": {"layers": [{"selector": null, "source": {"kind": "bin", "path": "/lab/stand-in", "sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f"}, "unavailable": null, "patches": null, "cmake": {}, "backend": null, "image": null, "run_in_image": null, "from_record": false, "adds_patches": false}], "only": []}}, "models": {"target": {"path": "/lab/target.gguf", "hf": null, "file": null, "revision": null, "sha256": null}, "drafter": {"path": "/lab/drafter.gguf", "hf": null, "file": null, "revision": null, "sha256": null}}, "configs": [{"name": "fast", "baseline": "fast", "layers": [{"selector": null, "build": "main", "model": null, "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": "target", "draft": null, "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {}, "cards": null, "keep_history": null, "starts_over": false, "record": null}, {"selector": null, "build": null, "model": null, "draft": "drafter", "removes_draft": false, "only_replaces_draft": false, "flags": {}, "env": {"STAND_IN_TPS": "1500"}, "cards": null, "keep_history": null, "starts_over": false, "record": null}], "points": ["mixed"], "only": [], "family": "fast", "swept": {}, "matrix": null, "side": null}], "points": [{"name": "mixed", "suite": "mixed", "prompts": [], "limit": 1, "tokens": 8, "depth": 0, "temperature": 0.0, "ignore_eos": true, "thinking": null, "concurrency": 1, "request": {}, "metric": "decode_tps", "problems": [], "dataset": null, "score_tokens": null, "prompt_tokens": null, "per_round": null, "llama_bench": null}], "policy": {"margin": 0.01, "rounds": 2, "promote": true}, "canary_repeats": 0, "budget_s": null, "is_calibration": false, "priority": 0, "wide_gap_nats": 0.5, "fastest_plain": false, "comparison": null, "origins": {"mixed": {"workload": "mixed", "swept": {}}}}','0.2.0','2026-12-31 20:15:53.286663','2026-12-31 20:15:57.115758');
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
INSERT INTO "hosts" VALUES('synthetic',NULL,'["synthetic-synthetic-gfx906-0"]','host',0,NULL,'2026-12-31 20:15:54.051500');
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
INSERT INTO "jobs" VALUES('ja515ff9ff6eec9c4',1,NULL,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-31 20:15:51.660517','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',5411.223103962,'2026-12-31 20:15:51.980301','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j3d980bc53929c44b',1,1,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-31 20:15:52.056109','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',5411.618434688,'2026-12-31 20:15:52.413346','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j5573ab7981453220',1,2,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-31 20:15:52.469623','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',5412.031951634,'2026-12-31 20:15:52.716421','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j70c390e075268c85',2,NULL,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-31 20:15:53.461356','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',5413.023672377,'2026-12-31 20:15:53.524907','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j1e5e9d6d31e5738f',2,NULL,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-31 20:15:53.548945','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',5413.111264234,'2026-12-31 20:15:53.584131','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j09911465d74674cd',2,3,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-31 20:15:53.632894','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',5413.195217149,'2026-12-31 20:15:54.272249','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j18403132eeecd178',2,4,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-31 20:15:54.313243','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',5413.875567893,'2026-12-31 20:15:54.861293','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j98f725f716e73d32',2,5,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-31 20:15:54.895511','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',5414.457835469,'2026-12-31 20:15:55.145125','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j0c8d1d60cf1a6ed2',2,6,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-31 20:15:55.177445','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',5414.739767987,'2026-12-31 20:15:55.508206','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j35e5af09fa838e3e',2,7,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-31 20:15:55.529086','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',5415.091409223,'2026-12-31 20:15:56.033915','done',NULL,NULL);
INSERT INTO "jobs" VALUES('j6e284093270278b5',2,8,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-31 20:15:56.061236','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',5415.62355849,'2026-12-31 20:15:56.556593','done',NULL,NULL);
INSERT INTO "jobs" VALUES('jb3ca640e7106b253',2,9,'synthetic','["synthetic-synthetic-gfx906-0"]',NULL,'2026-12-31 20:15:56.578403','2e0cdc56-2fd2-4fc4-9686-2eaf938159f7',5416.14072588,'2026-12-31 20:15:57.038872','done',NULL,NULL);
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
INSERT INTO "leases" VALUES(1,'synthetic-synthetic-gfx906-0',1,'2026-12-31 20:15:52.057656','2026-12-31 20:15:52.412394');
INSERT INTO "leases" VALUES(2,'synthetic-synthetic-gfx906-0',2,'2026-12-31 20:15:52.475070','2026-12-31 20:15:52.716149');
INSERT INTO "leases" VALUES(3,'synthetic-synthetic-gfx906-0',3,'2026-12-31 20:15:53.637959','2026-12-31 20:15:54.271565');
INSERT INTO "leases" VALUES(4,'synthetic-synthetic-gfx906-0',4,'2026-12-31 20:15:54.318316','2026-12-31 20:15:54.861163');
INSERT INTO "leases" VALUES(5,'synthetic-synthetic-gfx906-0',5,'2026-12-31 20:15:54.896375','2026-12-31 20:15:55.144997');
INSERT INTO "leases" VALUES(6,'synthetic-synthetic-gfx906-0',6,'2026-12-31 20:15:55.182559','2026-12-31 20:15:55.508086');
INSERT INTO "leases" VALUES(7,'synthetic-synthetic-gfx906-0',7,'2026-12-31 20:15:55.533899','2026-12-31 20:15:56.029620');
INSERT INTO "leases" VALUES(8,'synthetic-synthetic-gfx906-0',8,'2026-12-31 20:15:56.066228','2026-12-31 20:15:56.556474');
INSERT INTO "leases" VALUES(9,'synthetic-synthetic-gfx906-0',9,'2026-12-31 20:15:56.579012','2026-12-31 20:15:57.038728');
CREATE TABLE measurements (
	id INTEGER NOT NULL, 
	attempt_id TEXT NOT NULL, 
	point TEXT NOT NULL, peak_memory_bytes BIGINT, 
	CONSTRAINT pk_measurements PRIMARY KEY (id), 
	CONSTRAINT fk_measurements_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id), 
	CONSTRAINT uq_measurements_attempt_id_point UNIQUE (attempt_id, point)
);
INSERT INTO "measurements" VALUES(1,'a24980c11df88','mixed',4294967296);
INSERT INTO "measurements" VALUES(2,'a315d18485186','mixed',4294967296);
INSERT INTO "measurements" VALUES(3,'a47f4a386c534','mixed',4294967296);
INSERT INTO "measurements" VALUES(4,'a0c4318c3884d','mixed',4294967296);
INSERT INTO "measurements" VALUES(5,'aa943f4fd167c','mixed',4294967296);
INSERT INTO "measurements" VALUES(6,'a9804341e25f6','mixed',4294967296);
INSERT INTO "measurements" VALUES(7,'af08ff0c83fe8','mixed',4294967296);
INSERT INTO "measurements" VALUES(8,'a81ac1f4cf9ec','mixed',4294967296);
INSERT INTO "measurements" VALUES(9,'a002459025cf2','mixed',4294967296);
INSERT INTO "measurements" VALUES(10,'ae87b6d48cd21','mixed',4294967296);
INSERT INTO "measurements" VALUES(11,'a9e48da11381a','mixed',4294967296);
INSERT INTO "measurements" VALUES(12,'a0f784f02398e','mixed',4294967296);
CREATE TABLE outputs (
	attempt_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	agreement JSON NOT NULL, 
	replies JSON NOT NULL, 
	CONSTRAINT pk_outputs PRIMARY KEY (attempt_id, position), 
	CONSTRAINT fk_outputs_attempt_id FOREIGN KEY(attempt_id) REFERENCES attempts (id)
);
INSERT INTO "outputs" VALUES('a007fefe3e661',0,'{"divergences": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "gaps": [null, null, null, null, null, null, null, null]}','[{"prompt_ids": [77, 121, 32, 102, 97, 116, 104, 101, 114, 32, 116, 117, 114, 110, 115, 32, 115, 101, 118, 101, 110, 116, 121, 32, 110, 101, 120, 116, 32, 109, 111, 110, 116, 104, 32, 97, 110, 100, 32, 105, 110, 115, 105, 115, 116, 115, 32, 104, 101, 32, 119, 97, 110, 116, 115, 32, 110, 111, 116, 104, 105, 110, 103, 46, 32, 66, 114, 97, 105, 110, 115, 116, 111, 114, 109, 32, 115, 111, 109, 101, 32, 116, 104, 111, 117, 103, 104, 116, 102, 117, 108, 32, 103, 105, 102, 116, 115, 32, 119, 105, 116, 104, 32, 109, 101, 32, 97, 110, 100, 32, 115, 97, 121, 32, 119, 104, 121, 32, 101, 97, 99, 104, 32, 109, 105, 103, 104, 116, 32, 108, 97, 110, 100, 46], "token_ids": [112, 105, 112, 118, 105, 110, 115, 99, 111, 110, 98, 105, 109, 112, 112, 109, 121, 113, 110, 104, 112, 117, 106, 116, 99, 117, 98, 120, 117, 97, 103, 98], "stretches": [{"start": 0, "likeliest": [[[112, -1.0], [113, -1.01]], [[105, -1.0], [106, -1.01]], [[112, -1.0], [113, -1.01]], [[118, -1.0], [119, -1.01]], [[105, -1.0], [106, -1.01]], [[110, -1.0], [111, -1.01]], [[115, -1.0], [116, -1.01]], [[99, -1.0], [100, -1.01]], [[111, -1.0], [112, -1.01]], [[110, -1.0], [111, -1.01]], [[98, -1.0], [99, -1.01]], [[105, -1.0], [106, -1.01]], [[109, -1.0], [110, -1.01]], [[112, -1.0], [113, -1.01]], [[112, -1.0], [113, -1.01]], [[109, -1.0], [110, -1.01]], [[121, -1.0], [122, -1.01]], [[113, -1.0], [114, -1.01]], [[110, -1.0], [111, -1.01]], [[104, -1.0], [105, -1.01]], [[112, -1.0], [113, -1.01]], [[117, -1.0], [118, -1.01]], [[106, -1.0], [107, -1.01]], [[116, -1.0], [117, -1.01]], [[99, -1.0], [100, -1.01]], [[117, -1.0], [118, -1.01]], [[98, -1.0], [99, -1.01]], [[120, -1.0], [121, -1.01]], [[117, -1.0], [118, -1.01]], [[97, -1.0], [98, -1.01]], [[103, -1.0], [104, -1.01]], [[98, -1.0], [99, -1.01]]]}]}]');
INSERT INTO "outputs" VALUES('a94c70eb118b2',0,'{"divergences": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "gaps": [null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]}','[]');
CREATE TABLE preparations (
	config_id INTEGER NOT NULL, 
	host TEXT NOT NULL, 
	refusal TEXT, 
	answer JSON NOT NULL, 
	CONSTRAINT pk_preparations PRIMARY KEY (config_id, host), 
	CONSTRAINT fk_preparations_config_id FOREIGN KEY(config_id) REFERENCES configs (id), 
	CONSTRAINT fk_preparations_host FOREIGN KEY(host) REFERENCES hosts (name)
);
INSERT INTO "preparations" VALUES(1,'synthetic',NULL,'{"config_id": 1, "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "refusal": null}');
INSERT INTO "preparations" VALUES(2,'synthetic','This build has no flag "thraeds". Did you mean "threads"?','{"config_id": 2, "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "refusal": "This build has no flag \"thraeds\". Did you mean \"threads\"?"}');
INSERT INTO "preparations" VALUES(3,'synthetic',NULL,'{"config_id": 3, "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": {"label": "drafter", "path": "/lab/drafter.gguf", "sha256": "45055cdd524a33d55402745051537261fdd8dd9cb0d0ec82ab09d9708014eeb8", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "file_sha256": {}, "clamped": []}, "refusal": null}');
INSERT INTO "preparations" VALUES(4,'synthetic',NULL,'{"config_id": 4, "prepared": {"build": {"key": "66bbf732c5df2f38f49825b3", "bin_folder": "/lab/stand-in", "backend": "hip", "arch": "gfx906", "toolchain": "prebuilt", "commit": null, "binary_sha256": "f65de78b51b3ca7ec2af6e90a9cbb9cc4f7f0ff3982699a13402f61ddbd6776f", "run_env": {}, "library_folders": [], "image": null}, "model": {"label": "target", "path": "/lab/target.gguf", "sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366", "size_bytes": 533376, "architecture": "llama", "quantisation": "F32", "revision": null, "shape": "llama/380/2/64/128/None"}, "draft": null, "file_sha256": {}, "clamped": []}, "refusal": null}');
CREATE TABLE records (
	id TEXT NOT NULL, 
	lane_id TEXT NOT NULL, 
	decision_id INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	supersedes TEXT, 
	device JSON NOT NULL, 
	set_at DATETIME NOT NULL, 
	retracted_at DATETIME, 
	retraction TEXT, output JSON, 
	CONSTRAINT pk_records PRIMARY KEY (id), 
	CONSTRAINT ck_records_state CHECK (state IN ('current', 'superseded', 'retracted')), 
	CONSTRAINT fk_records_decision_id FOREIGN KEY(decision_id) REFERENCES decisions (id), 
	CONSTRAINT fk_records_lane_id FOREIGN KEY(lane_id) REFERENCES lanes (id), 
	CONSTRAINT fk_records_supersedes FOREIGN KEY(supersedes) REFERENCES records (id)
);
INSERT INTO "records" VALUES('re4df1610','9a02f0907ddcfc18',1,'superseded',NULL,'{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}','2026-12-31 20:15:53.041530',NULL,NULL,'{"state": "first", "quality": null, "anchor": {"id": "a007fefe3e661/0", "name": "plain", "floor": 0.0, "wide_gaps": 0.0, "positions": 8, "weights_sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}}');
INSERT INTO "records" VALUES('r9fc835b3','9a02f0907ddcfc18',3,'current','re4df1610','{"id": "synthetic-synthetic-gfx906-0", "host": "synthetic", "model": "Synthetic MI50", "backend": "hip", "arch": "gfx906", "vram_bytes": 34359738368, "driver": "synthetic", "pci_address": "0000:01:00.0", "power_limit_w": null, "max_clock_mhz": null, "max_memory_clock_mhz": null, "host_cpu": null}','2026-12-31 20:15:57.057434',NULL,NULL,'{"state": "passed", "quality": {"kl": 0.0, "same_top_token": 1.0, "floor": 0.0, "reference": "plain", "positions": 32}, "anchor": {"id": "a007fefe3e661/0", "name": "plain", "floor": 0.0, "wide_gaps": 0.0, "positions": 8, "weights_sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}}');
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
INSERT INTO "rounds" VALUES(6,2,3,'check','["synthetic-synthetic-gfx906-0"]','[]','[]','[{"kind": "check", "config": "fast", "lane": "9a02f0907ddcfc18", "anchor": {"id": "a007fefe3e661/0", "name": "plain", "floor": 0.0, "wide_gaps": 0.0, "positions": 8, "weights_sha256": "91fd1086cda7aad3ff8047e054831df9a952393404f6c99301f904668bc03366"}, "prompt": null}]');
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
INSERT INTO "samples" VALUES(1,0,'chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657',713683445,0,2.28994980000607029069e-01,20,0,0.5,8,7.0057421874999992184e+00,NULL,NULL,NULL,'limit',0,3.31607099997199838981e+00,1.06743839996852329932e+01,1.07215539992466801777e+01,'~','[104, 121, 111, 104, 102, 100, 109, 102]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.005742187499999}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(2,0,'chat','6db1eacb1c98a2f30e4a99445decbb78d2d14df1658a8aa06eef2e8cfd97e72e',208367845,0,1.73048738000034063588e-01,20,0,0.5,8,6.9943671875,NULL,NULL,NULL,'limit',0,6.73390300016762921586e+00,1.41219110000747605226e+01,1.41219110000747605226e+01,'~','[118, 98, 118, 109, 109, 106, 103, 97]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 6.9943671875}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(3,0,'chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657',713683445,0,2.78620213000067451503e-01,20,0,0.5,8,4.67042187500000061106e+00,8,4,NULL,'limit',0,9.58237699978781165555e+00,1.48167159995864494703e+01,1.48167159995864494703e+01,'~','[104, 121, 111, 104, 102, 100, 109, 102]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.670421875000001, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(4,0,'chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657',713683445,0,1.87564009999732661526e-01,20,0,0.5,8,7.0057421874999992184e+00,NULL,NULL,NULL,'limit',0,4.2069580003953888081e+00,9.37491799959389,9.44846699985646409913e+00,'~','[104, 121, 111, 104, 102, 100, 109, 102]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.005742187499999}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(5,0,'chat','6db1eacb1c98a2f30e4a99445decbb78d2d14df1658a8aa06eef2e8cfd97e72e',208367845,0,1.90935844000705401413e-01,20,0,0.5,8,6.9943671875,NULL,NULL,NULL,'limit',0,3.7746739999420242384e+00,1.11081099994407850317e+01,1.11081099994407850317e+01,'~','[118, 98, 118, 109, 109, 106, 103, 97]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 6.9943671875}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(6,0,'chat','6db1eacb1c98a2f30e4a99445decbb78d2d14df1658a8aa06eef2e8cfd97e72e',208367845,0,2.39783413000623113475e-01,20,0,0.5,8,4.66932812500000071764e+00,8,4,NULL,'limit',0,4.39841399929719045758e+00,9.40221899963944451883e+00,9.40221899963944451883e+00,'~','[118, 98, 118, 109, 109, 106, 103, 97]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.669328125000001, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(7,0,'chat','21442204f604de49542b4f5cb8cc9bee9177162414daaee4ba20eaf87e14c9a1',777545331,0,0.224195284000416,20,0,0.5,8,4.668671875,8,4,NULL,'limit',0,6.63721899945812765508e+00,8.44427099946187809109e+00,8.47936299942375626415e+00,'~','[114, 119, 108, 108, 99, 105, 105, 103]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.668671875, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(8,0,'chat','21442204f604de49542b4f5cb8cc9bee9177162414daaee4ba20eaf87e14c9a1',777545331,0,1.78717889999461476691e-01,20,0,0.5,8,7.00678124999999951683e+00,NULL,NULL,NULL,'limit',0,1.89558400052192155271e+00,9.2586450000453623943e+00,9.30958099979761755093e+00,'~','[114, 119, 108, 108, 99, 105, 105, 103]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.0067812499999995}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(9,0,'chat','df8196be4c08e5aef4a36352e17f5a842f9b2474e793ded2f22d4da12998416b',732641518,0,1.74486394999803451355e-01,20,0,0.5,8,6.99475,NULL,NULL,NULL,'limit',0,2.86652100021456135436e+00,1.0254027999508252833e+01,1.03081879997262149117e+01,'~','[117, 115, 106, 105, 103, 109, 114, 103]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 6.99475}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(10,0,'chat','df8196be4c08e5aef4a36352e17f5a842f9b2474e793ded2f22d4da12998416b',732641518,0,2.35167667000496294349e-01,20,0,0.5,8,4.67071354166666630192e+00,8,4,NULL,'limit',0,4.40346100003807805478e+00,9.33886399980110581964e+00,9.3789239999750861898e+00,'~','[117, 115, 106, 105, 103, 109, 114, 103]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.670713541666666, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(11,0,'chat','8b37e2bf8d13d19fc71bbc2f6c05c43aca1b0557c8dd58ca2dc8cc6dd88c1d64',1184941070,0,2.31598432999817305244e-01,20,0,0.5,8,4.66633854166666672824e+00,8,4,NULL,'limit',0,6.34519399955024709925e+00,8.3832210002583451569e+00,8.417881999776,'~','[112, 105, 112, 118, 105, 110, 115, 99]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 4.666338541666667, "draft_n": 8, "draft_n_accepted": 4}','llama-server',NULL,0.0,0,NULL);
INSERT INTO "samples" VALUES(12,0,'chat','8b37e2bf8d13d19fc71bbc2f6c05c43aca1b0557c8dd58ca2dc8cc6dd88c1d64',1184941070,0,1.43912290999651304446e-01,20,0,0.5,8,7.0037734375,NULL,NULL,NULL,'limit',0,6.80571999964740825816e+00,1.07087850001335027627e+01,1.0755575000075623393e+01,'~','[112, 105, 112, 118, 105, 110, 115, 99]','{"cache_n": 0, "prompt_n": 20, "prompt_ms": 0.5, "predicted_n": 8, "predicted_ms": 7.0037734375}','llama-server',NULL,0.0,0,NULL);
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
INSERT INTO "seat" VALUES(1,'e28b7d018eba',1798748153,NULL,NULL,'xea6d59ad','2026-12-31 20:15:57.107721');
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
INSERT INTO "transcripts" VALUES('a47f4a386c534',0,'mixed','chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657','hyohfdmf',NULL,'[104, 121, 111, 104, 102, 100, 109, 102]','[]');
INSERT INTO "transcripts" VALUES('a0c4318c3884d',0,'mixed','chat','758d6ffe858426cf106cdad081ad6bc8e618b18f6ebfa699e6c3a923aa80a657','hyohfdmf',NULL,'[104, 121, 111, 104, 102, 100, 109, 102]','[[[105, 0.010000000000000009]], [[122, 0.010000000000000009]], [[112, 0.010000000000000009]], [[105, 0.010000000000000009]], [[103, 0.010000000000000009]], [[101, 0.010000000000000009]], [[110, 0.010000000000000009]], [[103, 0.010000000000000009]]]');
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
INSERT INTO "turns" VALUES(1,'synthetic',2,0.60396,0,NULL,NULL);
INSERT INTO "turns" VALUES(2,'synthetic',7,3.22823100000000051679e+00,0,NULL,NULL);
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
CREATE TRIGGER outputs_no_update BEFORE UPDATE ON outputs BEGIN SELECT RAISE(ABORT, 'outputs is append-only'); END;
CREATE TRIGGER outputs_no_delete BEFORE DELETE ON outputs BEGIN SELECT RAISE(ABORT, 'outputs is append-only'); END;
CREATE VIEW records_view AS 
SELECT r.id AS record_id, r.state, r.supersedes, 
    x.id AS experiment, x.name AS experiment_name, c.name AS config, c.fingerprint,
    json_extract(l.fields, '$.card') AS device, json_extract(c.prepared, '$.model.label') AS model,
    json_extract(c.prepared, '$.model.quantisation') AS quantisation, json_extract(c.prepared, '$.build.backend') AS backend,
    json_extract(c.prepared, '$.build.commit') AS build_commit, e.point AS workload,
    CAST(json_extract(l.fields, '$.depth') AS INTEGER) AS depth, l.id AS lane, json_extract(l.fields, '$.metric') AS metric
, json_extract(r.device, '$.arch') AS arch,
    d.value, d.low, d.high, d.opponent, d.gain, d.gain_low, d.gain_high,
    r.set_at, r.retracted_at, r.retraction, c.config AS recipe, COALESCE(json_extract(r.output, '$.state'), 'unchecked') AS output, k.heat = 'sustained' AS sustained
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
COMMIT;
